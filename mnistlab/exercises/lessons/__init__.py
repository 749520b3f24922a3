"""The course's exercises: a module named after each notebook, found by listing this folder."""

AFTERNOON = "00a_afternoon"
# Most of these belong to later lessons. A pass in either notebook counts in both.
IN_THE_AFTERNOON = (
    "image_bytes",
    "ink_fraction",
    "linear",
    "softmax",
    "descent_step",
    "cross_entropy_gradient",
    "linear_backward",
    "relu",
    "two_layer_scores",
    "relu_backward",
    "two_layer_gradients",
    "learn_from_batch",
)
