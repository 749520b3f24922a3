"""What comes out of the gradebook: the grade sheet, the feedback, and the written answers."""
