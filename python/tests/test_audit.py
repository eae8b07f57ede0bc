"""The audit of a model."""

import gc
import weakref
from contextlib import nullcontext

import pytest

import gpuconform
from conftest import Suite


@pytest.fixture
def model(torch, device):
    nn, functional = torch.nn, torch.nn.functional

    class Block(nn.Module):
        def __init__(self):
            super().__init__()
            self.norm, self.qkv, self.up, self.down = (
                nn.LayerNorm(64),
                nn.Linear(64, 192),
                nn.Linear(64, 96),
                nn.Linear(96, 64),
            )

        def forward(self, x, mask):
            q, k, v = self.qkv(self.norm(x)).unflatten(2, (3, 4, 16)).permute(2, 0, 3, 1, 4)
            x = x + functional.scaled_dot_product_attention(q, k, v, mask).transpose(1, 2).flatten(2)
            return x + self.down(functional.gelu(self.up(x)))

    class Model(nn.Module):
        def __init__(self):
            super().__init__()
            self.stem = nn.Sequential(
                nn.Conv2d(3, 64, 3, padding=1), nn.ReLU(inplace=True), nn.BatchNorm2d(64), nn.MaxPool2d(2)
            )
            self.blocks = nn.ModuleList([Block(), Block()])

        def forward(self, images):
            x = self.stem(images).flatten(2).transpose(1, 2)
            mask = torch.arange(16, device=device) < torch.tensor([16, 11], device=device).view(2, 1, 1, 1)
            for block in self.blocks:
                x = block(x, mask)
            return (x @ x.mean(0).t()).softmax(-1)

    return Model().to(device).eval()


@pytest.fixture
def images(torch, device):
    return torch.randn(2, 3, 8, 8, device=device)


def with_fault(torch, module, operators, spoil):
    """Below the audit, as a faulty kernel would be."""

    class Fault(torch.utils._python_dispatch.TorchDispatchMode):
        is_inside = False

        def __torch_dispatch__(self, operator, types, arguments=(), keywords=None):
            is_hit = self.is_inside and any(name in operator.__name__ for name in operators)
            return operator(*(spoil(*arguments) if is_hit else arguments), **keywords or {})

    fault = Fault()
    module.register_forward_pre_hook(lambda *_: setattr(fault, "is_inside", True))
    module.register_forward_hook(lambda *_: setattr(fault, "is_inside", False))
    return fault


@pytest.mark.parametrize("way", ["float", "bfloat16", "autocast", "inference_mode"])
def test_a_sound_model_passes_and_keeps_its_results(torch, device, model, images, way):
    if way == "bfloat16":
        model, images = model.bfloat16(), images.bfloat16()
    contexts = {"autocast": torch.autocast(device, torch.bfloat16), "inference_mode": torch.inference_mode()}
    with contexts.get(way, nullcontext()):
        plain = model(images)
        with gpuconform.torch.audit() as audit:
            audited = model(images)

    audit.assert_conforms()
    assert torch.equal(plain, audited)
    precision = "bfloat16" if way in ("bfloat16", "autocast") else "float"
    judged = {("stem.0", "conv_forward"), ("stem.1", "unary"), ("blocks.1", "attention"), ("blocks.0.up", "gemm")}
    assert {(*each, precision) for each in judged} <= audit.summaries.keys(), str(audit)
    assert {op for _, op, _ in audit.summaries} >= {"layer_norm", "reduce", "softmax"}
    assert {why for _, why in audit.not_judged} == {"gpuconform has no such op"}, str(audit)
    assert "max_pool2d_with_indices: gpuconform has no such op" in str(audit)


def test_a_fault_is_pinned_to_its_layer(torch, model, images):
    fault = with_fault(
        torch, model.blocks[1].down, ["addmm"], lambda bias, a, b: (bias, a.half().float(), b.half().float())
    )

    with fault, gpuconform.torch.audit() as audit:
        model(images)

    assert [(each.module, each.op, each.cause) for each in audit.failures] == [
        ("blocks.1.down", "gemm", "inputs_rounded")
    ]
    with pytest.raises(AssertionError, match=r"fail in blocks\.1\.down: gemm float"):
        audit.assert_conforms()


@pytest.mark.parametrize(
    ("make", "operator", "spoil", "op"),
    [
        ("nn.Linear(8, 4)", "mm", lambda a, b: (a[:1], b), "gemm"),
        ("nn.Conv1d(3, 4, 3)", "convolution", lambda x, *rest: (x[..., 1:], *rest), "conv_forward"),
        ("nn.Softmax(-1)", "softmax", lambda x, *rest: (x[:1], *rest), "softmax"),
        ("nn.LayerNorm(8)", "layer_norm", lambda x, *rest: (x[:1], *rest), "layer_norm"),
    ],
)
def test_a_result_of_the_wrong_shape_fails(torch, tmp_path, make, operator, spoil, op):
    layer = eval(make, {"nn": torch.nn})
    layer.bias = None

    with with_fault(torch, layer, [operator], spoil), torch.no_grad(), gpuconform.torch.audit() as audit:
        layer(torch.randn(3, 8))

    assert [each.op for each in audit.failures] == [op], str(audit)
    assert "but its operands make it" in str(audit)
    audit.write_cases(tmp_path / "model.cases")
    assert (tmp_path / "model.cases").read_text() == ""


@pytest.mark.parametrize("arithmetic", ["ieee", "tf32"])
def test_a_convolution_that_loses_a_channel_is_not_taken_for_a_transform(torch, model, images, monkeypatch, arithmetic):
    if arithmetic == "tf32":  # as on a GPU, where that is the default
        monkeypatch.setattr("gpuconform._torch_settings._allows_tf32", lambda *_, is_convolution: is_convolution)

    def without_last_channel(x, *rest):
        return (x * torch.tensor([1, 1, 0.98], device=x.device).view(3, 1, 1), *rest)

    with with_fault(torch, model.stem[0], ["convolution"], without_last_channel), gpuconform.torch.audit() as audit:
        model(images)

    assert [each.module for each in audit.failures] == ["stem.0"]


def test_a_convolution_that_meets_only_a_transform_class_passes_with_a_remark(torch):
    x, layer = torch.randn(1, 8, 16, 16), torch.nn.Conv2d(8, 8, 3, bias=False)
    noise = 1 + 2**-17 * torch.randn(x.shape)

    with (
        with_fault(torch, layer, ["convolution"], lambda x, *rest: (x * noise, *rest)),
        gpuconform.torch.audit() as audit,
    ):
        layer(x)

    audit.assert_conforms()
    assert "PyTorch does not say when it picks Winograd or FFT" in str(audit)


def test_no_cpu_has_the_winograd_of_five_taps(torch):
    x, layer = torch.randn(1, 8, 16, 16), torch.nn.Conv2d(8, 8, 5, bias=False)
    fault = with_fault(torch, layer, ["convolution"], lambda x, *rest: (x.half().float(), *rest))

    with fault, gpuconform.torch.audit() as audit:
        layer(x)

    assert audit.failures


def test_the_class_follows_the_settings(torch, device, monkeypatch):
    if device == "cpu":
        pytest.skip("a CPU has no TF32")
    a = torch.randn(256, 256, device=device)
    monkeypatch.setattr(torch.backends.cuda.matmul, "allow_tf32", True)

    with gpuconform.torch.audit() as audit:
        product = a @ a

    audit.assert_conforms()
    assert [each.worst.arithmetic for each in audit.summaries.values()] == ["tf32"]
    assert not gpuconform.judge("gemm", product, a, a)


def test_the_gradients_are_judged(model, images):
    with gpuconform.torch.audit() as audit:
        model(images.requires_grad_()).square().sum().backward()

    audit.assert_conforms()
    of_backward = {op for module, op, _ in audit.summaries if module == "(backward)"}
    assert of_backward >= {"gemm", "conv_backward_data", "conv_backward_filter"}


def test_repeats_are_limited_and_counted(torch):
    layer = torch.nn.Linear(8, 8)

    with gpuconform.torch.audit(max_repeats=2) as audit:
        for rows in (3, 3, 3, 3, 5):
            layer(torch.ones(rows, 8))

    assert audit.calls_judged == 3
    assert audit.not_judged["addmm", "its shape repeats in its module"] == 2


def test_it_keeps_no_tensor(torch):
    with gpuconform.torch.audit() as audit:
        result = weakref.ref(torch.randn(8, 8).softmax(0))
        gc.collect()
        assert result() is None

    assert audit.calls_judged == 1


def test_an_audit_that_judged_nothing_has_not_passed(torch):
    with gpuconform.torch.audit() as audit:
        torch.ones(3) + 1

    with pytest.raises(AssertionError, match="NOTHING CHECKED"):
        audit.assert_conforms()


def test_its_cases_run_in_the_suite(suite: Suite, model, images):
    with gpuconform.torch.audit() as audit:
        model(images)
    audit.write_cases(suite.folder / "model.cases")

    done = suite.call("--cases", "model.cases", "--subject", "thrust_host")

    assert done.returncode == 0, done.stdout + done.stderr
    assert "attention float batch=2 heads=4" in (suite.folder / "model.cases").read_text()


def test_the_approximate_functions_of_the_cpu_pass_but_another_function_does_not(torch):
    x, gelu = torch.linspace(-9, 9, 200_001), torch.nn.GELU()

    with gpuconform.torch.audit() as audit:
        gelu(x).abs().sqrt()
    with with_fault(torch, gelu, ["gelu"], lambda x: (x * (1 + 2**-18),)), gpuconform.torch.audit() as faulty:
        gelu(x)

    audit.assert_conforms()
    assert faulty.failures


def test_a_bias_excuses_one_more_rounding_only(torch):
    x, layer = torch.randn(2, 64, 8, 8).bfloat16(), torch.nn.Conv2d(64, 32, 1, stride=2).bfloat16()

    with (
        with_fault(torch, layer, ["convolution"], lambda x, *rest: (x * 1.02, *rest)),
        gpuconform.torch.audit() as audit,
    ):
        layer(x)

    assert audit.failures


def test_two_models_keep_their_own_names(torch):
    first, second = (torch.nn.Sequential(torch.nn.Linear(4, 4)) for _ in range(2))

    with gpuconform.torch.audit(max_repeats=1) as audit:
        second(first(torch.ones(2, 4)))

    assert [module for module, _, _ in audit.summaries] == ["0", "Sequential#2.0"]


def test_a_compiled_model_stays_compiled(torch):
    def adding_one(graph, _):
        return lambda *inputs: [each + 1 for each in graph(*inputs)]

    layer, x = torch.nn.Linear(4, 4), torch.ones(2, 4)
    compiled = torch.compile(lambda x: layer(x), backend=adding_one, fullgraph=True)

    with gpuconform.torch.audit() as audit:
        during = compiled(x)

    assert torch.equal(during, layer(x) + 1)
    assert torch.equal(compiled(x), during)
    assert audit.calls_judged == 1


def test_the_fast_path_of_a_transformer_is_judged_by_its_parts(torch, device):
    layer = torch.nn.TransformerEncoderLayer(32, 4, 64, batch_first=True, device=device).eval()
    x = torch.randn(2, 9, 32, device=device)

    with torch.no_grad():
        with gpuconform.torch.audit() as audit:
            audited = layer(x)
        assert torch.equal(audited, layer(x))

    audit.assert_conforms()
    assert {op for _, op, _ in audit.summaries} >= {"gemm", "layer_norm"}, str(audit)


@pytest.mark.filterwarnings("ignore:The PyTorch API of nested tensors")
@pytest.mark.parametrize("nests", [False, True])
def test_a_padded_batch_is_judged_too(torch, device, nests):
    layer = torch.nn.TransformerEncoderLayer(32, 4, 64, batch_first=True, device=device)
    encoder = torch.nn.TransformerEncoder(layer, 2, enable_nested_tensor=nests).eval()
    x, padding = torch.randn(2, 9, 32, device=device), (torch.arange(9) > torch.tensor([[4], [8]])).to(device)

    with torch.no_grad():
        with gpuconform.torch.audit() as audit:
            audited = encoder(x, src_key_padding_mask=padding)
        assert torch.equal(audited, encoder(x, src_key_padding_mask=padding))

    audit.assert_conforms()
    assert ("layers.1", "gemm", "float") in audit.summaries, str(audit)
    assert nests or not any("softmax" in name for name, _ in audit.not_judged), str(audit)


@pytest.mark.parametrize(
    ("call", "judged"),
    [
        ("x.sum((0, 2), keepdim=True)", 1),
        ("x.sum()", 1),
        ("x[0, 0, 0].sum(0, keepdim=True)", 1),
        ("x.min(1)", 2),
        ("x.argmax()", 1),
        ("torch.addbmm(x[0, :, :4], x, x.mT)", 1),
        ("torch.addmv(x[0, :, 0], x[0], x[1, 0], beta=2)", 1),
        ("x[0].to_sparse() @ x[1].T", 1),
        ("torch.layer_norm(x.bfloat16(), [5], x[0, 0])", 1),
        ("attend(*[x.bfloat16()[None]] * 3, torch.tensor([[0, 0, 0, -1e9]]))", 1),
        ("x.mean(1, dtype=torch.bfloat16)", 0),
        ("torch.conv3d(x[None, :, None], x[None, :, None], padding=1)", 0),
        ("x.to(torch.float8_e4m3fnuz)[0] @ x.to(torch.float8_e4m3fnuz)[1].T", 0),
        ("x.to_sparse().relu()", 0),
        ("torch.bmm(x.to_sparse(), x.mT)", 0),
        ("torch.exp(x, out=x.double())", 0),
    ],
)
def test_an_unusual_call_is_judged_or_counted(torch, call, judged):
    attend = torch.nn.functional.scaled_dot_product_attention
    with gpuconform.torch.audit() as audit:
        eval(call, {"torch": torch, "attend": attend, "x": torch.linspace(-2, 3, 60).view(3, 4, 5)})

    assert (audit.calls_judged, audit.failures) == (judged, []), str(audit)
    assert judged or any("no such op" not in why for _, why in audit.not_judged)


def test_inference_mode_gets_the_kernels_that_it_would_without_the_audit(torch):
    layer, x = torch.nn.Linear(64, 96), torch.randn(2, 64, 16).mT

    def products(context):
        with torch.inference_mode(), torch.profiler.profile() as profile, context:
            layer(x)
        return {event.name for event in profile.events() if event.name.endswith("mm")}

    assert products(gpuconform.torch.audit()) == products(nullcontext()) != set()


def test_an_operator_that_takes_a_function_is_counted(torch):
    x = torch.ones(3)

    with gpuconform.torch.audit() as audit:
        result = torch.ops.higher_order.cond(x[0] > 0, torch.exp, torch.sin, (x,))

    assert torch.equal(result, x.exp())
    assert audit.not_judged["cond", "gpuconform has no such op"] == 1
