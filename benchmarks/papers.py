"""How long reading a paper takes, without the proofs: `python benchmarks/papers.py`."""

import resource
import tempfile
import time
from pathlib import Path

from symattn.syntax.tex.papers import read_paper

PREAMBLE = r"""\DeclareMathOperator{\softmax}{softmax}
\newcommand{\norm}[1]{\left\lVert #1 \right\rVert}
"""
PROSE = r"Let $x \in \mathbb{R}^n$ be the scores, as in~\cite{one}. They bound the weights. " * 6
ANNOTATION = r"% symattn: vectors x[n] y[n]; assume \beta > 0"
DISPLAY = r"""\begin{align}\label{eq:N}
  \norm{\softmax(\beta x) - \softmax(\beta y)}_2^2
    &\le \frac{\beta^2}{4} \sum_{j=1}^n (x_j - y_j)^2 \\
    &\le N \beta^2 n \max_j |x_j - y_j|^2.
\end{align}"""


def paper_text(constants, annotation=ANNOTATION):
    parts = (f"{PROSE}\n{annotation}\n{DISPLAY.replace('N', str(n))}\n" for n in constants)
    return PREAMBLE + "".join(parts)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "paper.tex")
        for count, annotation in ((200, ANNOTATION), (200, ""), (2000, ANNOTATION), (2000, "")):
            path.write_text(paper_text(range(count), annotation))
            start = time.process_time()
            read = sum(not display.problem for display in read_paper(path).displays)
            seconds = time.process_time() - start
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            kind = "annotated" if annotation else "bare"
            print(f"{read} of {count} {kind} displays: {seconds:.2f} s of CPU, peak {peak:.0f} MB")


if __name__ == "__main__":
    main()
