"""Graphs in the forms that PyTorch and Keras (through tf2onnx) write, against ONNX's own evaluator."""

import numpy as np
import pytest

import beatforge
from beatforge import InputError

onnx = pytest.importorskip("onnx")
Evaluator = pytest.importorskip("onnx.reference").ReferenceEvaluator


def network(shape, *layers):
    """A layer is an op type, its constants (a tuple stands for random weights of that shape), then its attributes."""
    random, nodes, constants = np.random.default_rng(0), [], []
    for number, (kind, *operands) in enumerate(layers):
        attributes = operands.pop() if operands and isinstance(operands[-1], dict) else {}
        names = [f"c{number}_{i}" for i in range(len(operands))]
        for name, operand in zip(names, operands, strict=True):
            drawn = isinstance(operand, tuple)
            value = random.normal(0, 0.3, operand).astype(np.float32) if drawn else np.asarray(operand)
            constants.append(onnx.numpy_helper.from_array(value, name))
        nodes.append(onnx.helper.make_node(kind, [f"v{number}", *names], [f"v{number + 1}"], **attributes))
    first = onnx.helper.make_tensor_value_info("v0", onnx.TensorProto.FLOAT, ["batch", *shape])
    last = onnx.helper.make_tensor_value_info(f"v{len(layers)}", onnx.TensorProto.FLOAT, ["batch", "scores"])
    graph = onnx.helper.make_graph(nodes, "net", [first], [last], constants)
    return onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 17)])


def signals(shape, rows=400):
    random = np.random.default_rng(1)
    return (random.normal(size=(rows, *shape)) * random.uniform(0.5, 4, (rows, *[1] * len(shape)))).astype(np.float32)


NORMALISE = ("BatchNormalization", np.float32([2, -3, 1, 4]), (4,), (4,), np.float32([1, 2, 0.5, 1]))
NETWORKS = {
    "pytorch dense": [
        (9,),
        ("Gemm", (4, 9), (4,), {"transB": 1}),
        ("Tanh",),
        NORMALISE,
        ("Gemm", (4, 3)),
        ("Softmax",),
    ],
    "keras dense": [
        (9,),
        ("Sub", (9,)),
        ("MatMul", (9, 7)),
        ("Add", (7,)),
        ("Relu",),
        ("MatMul", (7, 1)),
        ("Sigmoid",),
    ],
    "pytorch cnn": [
        (2, 20),
        ("Conv", (4, 1, 3), (4,), {"pads": [2, 1], "group": 2, "dilations": [2]}),
        NORMALISE,
        ("Relu",),
        ("MaxPool", {"kernel_shape": [3], "strides": [2]}),
        ("Conv", (3, 4, 3), {"strides": [2]}),
        ("Relu",),
        ("Flatten",),
        ("Gemm", (2, 12), {"transB": 1}),
    ],
    "keras cnn": [
        (16, 2),
        ("Unsqueeze", [-3]),
        ("Transpose", {"perm": [0, 3, 1, 2]}),
        ("Conv", (4, 2, 1, 4), {"auto_pad": "SAME_UPPER"}),
        ("Transpose", {"perm": [0, 2, 3, 1]}),
        ("Squeeze", [-3]),
        ("Add", (4,)),
        ("Relu",),
        ("Mul", (4,)),
        ("Transpose", {"perm": [0, 2, 1]}),
        ("AveragePool", {"kernel_shape": [3], "strides": [3]}),
        ("Transpose", {"perm": [0, 2, 1]}),
        ("Reshape", [-1, 20]),
        ("MatMul", (20, 3)),
        ("Softmax",),
    ],
    "global pool": [(1, 12), ("Conv", (3, 1, 5)), ("ReduceMax", {"axes": [2], "keepdims": 0})],
}


@pytest.mark.parametrize("name", NETWORKS)
def test_a_network_keeps_its_answers(name, tmp_path, check_c):
    graph, X = network(*NETWORKS[name]), signals(NETWORKS[name][0])
    onnx.save(graph, tmp_path / "net.onnx")
    model = beatforge.convert(tmp_path / "net.onnx", X[:200])
    (scores,) = Evaluator(graph).run(None, {"v0": X[200:]})
    wanted = scores[:, 0] > 0.5 if scores.shape[1] == 1 else scores.argmax(axis=1)
    assert len(set(wanted)) > 1
    assert np.mean(model.predict(X[200:]) == wanted) >= 0.99
    check_c(model, X[:20])


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        ([(4,), ("Elu",), ("MatMul", (4, 2))], "Elu"),
        ([(1, 4, 4), ("Conv", (2, 1, 3, 3)), ("Flatten",)], "Conv.*one-dimensional"),
        ([(1, 8), ("MaxPool", {"kernel_shape": [3], "pads": [1, 1]}), ("Flatten",)], "MaxPool.*padding"),
        ([(4096,), *[("Tanh",), ("Relu",)] * 3], "too large"),
        ([(3, 4), ("MatMul", (4, 2))], "MatMul.*flatten"),
    ],
)
def test_what_cannot_be_expressed_is_refused_by_name(layers, message):
    with pytest.raises(InputError, match=message):
        beatforge.convert(network(*layers), signals(layers[0], 9))


def test_a_bad_file_or_the_wrong_rows_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"bad\.onnx is missing"):
        beatforge.convert(tmp_path / "bad.onnx", signals((9,), 9))
    (tmp_path / "bad.onnx").write_text("not a network")
    with pytest.raises(InputError, match="not a sound ONNX"):
        beatforge.convert(tmp_path / "bad.onnx", signals((9,), 9))
    with pytest.raises(InputError, match="each row has 8"):
        beatforge.convert(network(*NETWORKS["keras dense"]), signals((8,), 9))
