"""The website: a front page, the lab, the lessons as a book, the manual, and a reference."""
