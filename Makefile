# Each target sets up all that it needs: only Python 3.11 or later and make are assumed.
PYTHON ?= python3
UV := .tools/bin/uv
RUN := $(UV) run --locked

.PHONY: demo test lint test-oldest test-newest

demo: $(UV)
	test -f demo/study.toml || $(RUN) --no-dev peira init demo
	$(RUN) --no-dev peira run demo/study.toml --workers 2

test: $(UV)
	$(RUN) pytest --numprocesses auto --maxprocesses 8 --dist worksteal

lint: $(UV)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

# The ends of the supported range, in an environment of their own. Set PYTHON to suit.
test-oldest: RESOLUTION := lowest-direct
test-newest: RESOLUTION := highest
test-oldest test-newest: $(UV)
	$(UV) venv --clear --python $(PYTHON) .tools/$@
	$(UV) pip install --python .tools/$@ --resolution $(RESOLUTION) --editable . --group test
	.tools/$@/bin/python -m pytest --numprocesses auto --maxprocesses 8 --dist worksteal

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet --disable-pip-version-check "uv>=0.9"
