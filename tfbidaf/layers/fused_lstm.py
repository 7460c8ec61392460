"""A bidirectional LSTM for training on a CPU.

Only the loop over time is sequential, so everything else leaves it: the inputs of all steps are
multiplied in one product before it, and the loop's hand-written gradient returns the gate
gradients, from which the recurrent weights' gradient is one more product. XLA compiles the loops,
once for each shape. They run time-major and in float32, whatever the precision around them.

Gates are in Keras's order: input, forget, candidate, output.
"""

from collections.abc import Callable, Sequence

import tensorflow as tf

State = tuple[tf.Tensor | tf.TensorArray, ...]


def bilstm(inputs: tf.Tensor, mask: tf.Tensor, weights: Sequence[Sequence[tf.Tensor]]) -> tf.Tensor:
    """Maps `[B, N, dim]` to `[B, N, 2h]`, given each direction's Keras weights."""
    steps = tf.transpose(inputs, [1, 0, 2])
    keep = tf.cast(tf.transpose(mask), tf.float32)[..., None]  # [N, B, 1]
    states = [
        _lstm(steps, keep, stride, *(tf.cast(weight, tf.float32) for weight in direction))
        for direction, stride in zip(weights, (1, -1), strict=True)
    ]
    return tf.transpose(tf.concat(states, axis=-1), [1, 0, 2])


def _lstm(
    steps: tf.Tensor,
    keep: tf.Tensor,
    stride: int,
    kernel: tf.Tensor,
    recurrent: tf.Tensor,
    bias: tf.Tensor,
) -> tf.Tensor:
    dtype = steps.dtype

    def rows(values: tf.Tensor) -> tf.Tensor:
        return tf.cast(tf.reshape(values, [-1, values.shape[-1]]), dtype)

    @tf.custom_gradient
    def run(
        steps: tf.Tensor, kernel: tf.Tensor, recurrent: tf.Tensor, bias: tf.Tensor
    ) -> tuple[tf.Tensor, Callable[[tf.Tensor], list[tf.Tensor]]]:
        length, batch, _ = tf.unstack(tf.shape(steps))
        projected = tf.reshape(rows(steps) @ rows(kernel), [length, batch, kernel.shape[1]])
        constants = map(tf.stop_gradient, (projected, keep, recurrent, bias))  # No tape inside.
        gates, cells, states = _forward(*constants, stride)

        def gradient(d_states: tf.Tensor) -> list[tf.Tensor]:
            d_gates, d_bias = _backward(gates, cells, d_states, keep, recurrent, stride)
            d_gates = rows(d_gates)
            before = (
                tf.pad(states[:-1], [[1, 0], [0, 0], [0, 0]])
                if stride == 1
                else tf.pad(states[1:], [[0, 1], [0, 0], [0, 0]])
            )
            d_steps = tf.matmul(d_gates, rows(kernel), transpose_b=True)
            return [
                tf.reshape(d_steps, tf.shape(steps)),
                tf.cast(tf.matmul(rows(steps), d_gates, transpose_a=True), tf.float32),
                tf.cast(tf.matmul(rows(before), d_gates, transpose_a=True), tf.float32),
                d_bias,
            ]

        return tf.cast(states, dtype), gradient

    return run(steps, kernel, recurrent, bias)


def _scan(body: Callable[..., State], length: tf.Tensor, stride: int, state: State) -> State:
    """Calls `body(t, *state)` for each step, from the last one if `stride` is -1."""

    def step(done: tf.Tensor, *state: tf.Tensor) -> State:
        return (done + 1, *body(done if stride == 1 else length - 1 - done, *state))

    return tf.while_loop(lambda done, *_: done < length, step, (0, *state))[1:]


@tf.function(jit_compile=True, autograph=False)
def _forward(
    projected: tf.Tensor, keep: tf.Tensor, recurrent: tf.Tensor, bias: tf.Tensor, stride: int
) -> State:
    """Returns the gates, cells and states of all steps. Padding zeroes the cell and the state."""
    length, batch, _ = tf.unstack(tf.shape(projected))
    units = recurrent.shape[0]
    # sigmoid(x) = tanh(x / 2) / 2 + 1 / 2, so one tanh serves all four gates.
    scale = tf.repeat([0.5, 0.5, 1.0, 0.5], units)

    def body(t: tf.Tensor, state: tf.Tensor, cell: tf.Tensor, *arrays: tf.TensorArray) -> State:
        total = tf.cast(tf.gather(projected, t), tf.float32) + state @ recurrent + bias
        gates = tf.tanh(total * scale) * scale + (1 - scale)
        i, f, g, o = tf.split(gates, 4, axis=1)
        cell = (f * cell + i * g) * tf.gather(keep, t)
        state = o * tf.tanh(cell)
        written = (a.write(t, v) for a, v in zip(arrays, (gates, cell, state), strict=True))
        return (state, cell, *written)

    zeros = tf.zeros([batch, units])
    arrays = [_array(length, width) for width in (4 * units, units, units)]
    return tuple(a.stack() for a in _scan(body, length, stride, (zeros, zeros, *arrays))[2:])


@tf.function(jit_compile=True, autograph=False)
def _backward(
    gates: tf.Tensor,
    cells: tf.Tensor,
    d_states: tf.Tensor,
    keep: tf.Tensor,
    recurrent: tf.Tensor,
    stride: int,
) -> State:
    """Returns the gradient of every step's gates before their activation, and of the bias."""
    length, batch, _ = tf.unstack(tf.shape(gates))
    units = recurrent.shape[0]
    transposed = tf.transpose(recurrent)
    # The slope of a sigmoid is (1 - y) y, and that of tanh is (1 - y) (y + 1).
    is_tanh = tf.repeat([0.0, 0.0, 1.0, 0.0], units)

    def body(
        t: tf.Tensor,
        d_state: tf.Tensor,
        d_cell: tf.Tensor,
        d_bias: tf.Tensor,
        array: tf.TensorArray,
    ) -> State:
        values = tf.gather(gates, t)
        i, f, g, o = tf.split(values, 4, axis=1)
        earlier = tf.clip_by_value(t - stride, 0, length - 1)
        before = tf.gather(cells, earlier) * tf.cast(earlier != t, tf.float32)
        squashed = tf.tanh(tf.gather(cells, t))
        d_state += tf.cast(tf.gather(d_states, t), tf.float32)
        d_cell = (d_cell + d_state * o * (1 - squashed * squashed)) * tf.gather(keep, t)
        d_gates = tf.concat([d_cell * g, d_cell * before, d_cell * i, d_state * squashed], axis=1)
        d_gates *= (1 - values) * (values + is_tanh)
        return d_gates @ transposed, d_cell * f, d_bias + d_gates, array.write(t, d_gates)

    zeros = tf.zeros([batch, units])
    start = (zeros, zeros, tf.zeros([batch, 4 * units]), _array(length, 4 * units))
    _, _, d_bias, array = _scan(body, length, -stride, start)
    return array.stack(), tf.reduce_sum(d_bias, axis=0)


def _array(length: tf.Tensor, width: int) -> tf.TensorArray:
    return tf.TensorArray(tf.float32, length, element_shape=[None, width])
