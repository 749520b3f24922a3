"""What a learner takes away: their network as a web page, and their answers as a program."""

from mnistlab.keepsakes.page import save_page
from mnistlab.keepsakes.program import save_code

__all__ = ["save_code", "save_page"]
