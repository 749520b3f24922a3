"""From a drawing or a photo to MNIST images.

The stages, in order: `pictures` opens the file, `ink` tells ink from all else, `page` measures the
tilt, `grouping` joins strokes and parts digits, `rows` chooses the writing and orders it, and
`doubts` says what cannot be read. `writing` runs them, `prepare` makes each mark look like MNIST's,
`shapes` says whether it is a digit, and `reading` holds the public functions.
"""
