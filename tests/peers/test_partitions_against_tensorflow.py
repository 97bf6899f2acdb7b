"""A partitioned variable's checkpoint goes both ways, into another number of parts."""

import numpy as np
import pytest
import tensorflow.compat.v1 as theirs

import highlevel.compat.v1 as ours

TABLE = np.arange(14, dtype=np.float32).reshape(7, 2)


def table(tf, parts, start):
    partitioner = tf.fixed_size_partitioner(parts)
    return tf.get_variable("t", [7, 2], initializer=tf.constant(start), partitioner=partitioner)


@pytest.mark.parametrize("writer, reader", [(ours, theirs), (theirs, ours)])
def test_it_restores(writer, reader, tmp_path):
    with writer.Graph().as_default(), writer.Session() as session:
        table(writer, 3, TABLE)
        session.run(writer.global_variables_initializer())
        path = writer.train.Saver().save(session, str(tmp_path / "m"))

    with reader.Graph().as_default(), reader.Session() as session:
        whole = table(reader, 2, TABLE * 0)
        reader.train.Saver().restore(session, path)
        assert session.run(whole.as_tensor()).tolist() == TABLE.tolist()
