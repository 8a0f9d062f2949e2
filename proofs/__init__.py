"""The bundled proof scripts, one for each result. A script's file is named after its id."""

IDS = (
    "merge",
    "length-one",
    "length-two",
    "thm-4.1",
    "sec-4.1",
    "thm-5.1",
    "lemma-a.1",
    "thm-6.1",
    "app-b",
    "prop-7.1",
    "app-c",
    "optimal-low-rank",
    "long-probes",
    "canonical-heads",
    "length-two-twins",
    "optimal-multi-head",
    "whole-layer",
    "float-softmax",
)
