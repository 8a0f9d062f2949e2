PYTHON ?= python3
BIN := .venv/bin

.PHONY: verify recheck test test-coq lint has-coq library

verify: .venv/.installed
	$(BIN)/symattn verify

# The paper's results and the library, as theorems that Coq checks.
recheck: has-coq .venv/.installed
	$(BIN)/python -m symattn.coq.recheck build/coq
	$(MAKE) -C build/coq

test-coq: has-coq .venv/.installed-dev
	$(BIN)/pytest -q -m coq tests/coq

has-coq:
	@test -d "$$(coqc -where 2>/dev/null)/user-contrib/Interval" || { \
	  echo "This needs Coq 8.16 with Interval and Coquelicot. On Debian 12:"; \
	  echo "  apt-get install --no-install-recommends coq libcoq-interval libcoq-coquelicot"; \
	  exit 1; }

test: .venv/.installed-dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --dist worksteal

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

library: .venv/.installed
	$(BIN)/python -m symattn.proofs.library

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e ".[dev]"
	touch $@ .venv/.installed
