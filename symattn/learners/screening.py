"""What `learn` asks once a method is done: is the function of the kind that was promised?

A method's own check queries are short, and in a 16-bit type they are blunt. These tests need no
model, so they serve every method.
"""

from dataclasses import replace

from symattn.diagnosis.result import FEATURES, Diagnosis
from symattn.learners.core.biases import bias_evidence
from symattn.learners.core.method import Method
from symattn.learners.core.result import Result
from symattn.oracles.protocol import Oracle, Unanswered

_FARTHEST, _FARTHEST_IF_WIDE, _FARTHEST_IN_A_TARGET = 4097, 1023, 0
# A wider box that forms all N^2 scores in every head would need gigabytes at 4,098 tokens.
_WIDE = 256
_BLUNT_BITS = 16

_AFFINE = "add --affine (affine=True in Python) to recover the biases too"
_WITHIN_REACH = {"bias", "several-heads", "rotary", "noise"}


def screen(
    result: Result, oracle: Oracle, method: Method, options: set[str], seed: int, is_box: bool
) -> Result:
    """The result, or a failure that names the cause. `options` are those that were given."""
    answers, allowed = oracle.answers, method.features(options)
    labels, floats = answers.kind == "label", answers.float_type
    blunt = floats is not None and floats.bits <= _BLUNT_BITS
    if not (is_box or blunt or (result.status == "failed" and method.kind == "layer")):
        return result
    # These need NumPy, which most runs on a target do without.
    from symattn.diagnosis.examination import examine, examine_reach

    farthest = _FARTHEST if oracle.dim <= _WIDE else _FARTHEST_IF_WIDE
    farthest = farthest if is_box else _FARTHEST_IN_A_TARGET
    bias = ""
    if is_box and not labels and "bias" not in allowed:
        try:
            bias = bias_evidence(oracle, seed)
        except Unanswered:
            # A norm with no epsilon has no answer to a zero token, and is named below.
            if result.status != "failed":
                raise
    if bias:
        result = Result("failed", reason=bias)
    try:
        if not labels and (blunt or result.status == "failed"):
            diagnosis = examine(oracle, seed, farthest)
        else:
            diagnosis = examine_reach(oracle, seed, farthest)
    except Unanswered as error:
        diagnosis = Diagnosis([], {}, [f"the box could not be diagnosed, because {error}"], 0)
    unexpected = [feature for feature in diagnosis.features if feature not in allowed]
    if result.status != "failed" and unexpected in ([], ["noise"]):
        # Of the tests left out, only that for a window leaves the method's own checks blind.
        cut_short = (note for note in diagnosis.notes if "window" in note)
        return replace(result, notes=(*result.notes, *cut_short))
    if not unexpected:
        # Exact answers can show a bias too small for a diagnosis.
        hint = f"; {_bias_advice(method)}" if bias else ""
        return replace(result, reason=f"{result.reason}{hint}", features=tuple(diagnosis.features))
    found = (f"{FEATURES[name]} ({diagnosis.evidence[name]['reason']})" for name in unexpected)
    reason = (
        f"the {'box' if is_box else 'target'} has {' and '.join(found)}; "
        f"{_advice(set(diagnosis.features), set(unexpected), method, oracle)}"
    )
    notes = (f"the run itself failed because {result.reason}",) if result.status == "failed" else ()
    return Result("failed", reason=reason, notes=notes, features=tuple(diagnosis.features))


def _advice(features: set[str], unexpected: set[str], method: Method, oracle: Oracle) -> str:
    """Only what can succeed."""
    if beyond := [name for name in FEATURES if name in unexpected - _WITHIN_REACH]:
        names = " or ".join(FEATURES[name] for name in beyond)
        return f"no method recovers a model with {names}, so leave that out of the box"
    if "noise" in unexpected:
        return "say how precise the answers are, with --oracle noise:TAU or a coarser float type"
    if method.kind == "layer":
        return "add --rotary (rotary=True in Python)"
    if "rotary" in features or features >= {"bias", "several-heads"}:
        flags = " --rotary" if "rotary" in features else ""
        finer = "" if (oracle.answers.bits or 99) > _BLUNT_BITS else ", in float32 or better"
        return (
            f"return all the layer's outputs{finer}, and use --method layer{flags} with "
            "--outputs, --heads and --rank"
        )
    if "several-heads" in unexpected:
        return "use --method multi-head, and give their number as --heads"
    return _bias_advice(method)


def _bias_advice(method: Method) -> str:
    return _AFFINE if "affine" in method.options else f"use --method full and {_AFFINE}"
