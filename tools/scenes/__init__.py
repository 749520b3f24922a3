"""Small photos made by code, in which every pixel of ink is known. They train the ink network.

They need not look real. They must vary so widely that a real photo is just one more of them.
`pens` writes, `papers` makes the page, `desks` makes what is around it, and `camera` puts them
together. Colours run from 0 to 1, and lengths are in pixels.
"""
