import numpy as np

import mnistlab as ml
from mnistlab.handwriting.shapes import OTHER, SEVERAL, chances_of, digit_reader
from tools import train_shapes


def test_the_network_knows_fresh_marks_of_the_kinds_that_its_tool_makes(monkeypatch):
    monkeypatch.setattr(train_shapes, "BATCH", 300)
    images, labels = train_shapes.examples(seed=1000)
    answers = np.array([chances_of(image).argmax() for image in images])
    for kind in (labels < SEVERAL, labels == SEVERAL, labels == OTHER):
        assert (answers == labels)[kind].mean() > 0.7


def test_the_reader_is_the_same_network_and_always_gives_a_digit(mnist):
    reader, images = digit_reader(), mnist.test.images[:20]
    assert ml.evaluate(reader, mnist.test).accuracy > 0.99
    chances = np.array([chances_of(image)[:SEVERAL] for image in images])
    expected = chances / chances.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(reader.predict_proba(images), expected, atol=1e-5)
