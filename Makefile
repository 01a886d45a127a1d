# Each target sets up what it needs, in .venv and .tools. None needs root.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
# In the order of the folders, the long stories come first, and no process is left with one at the end.
PYTEST := $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder
# For example: make test ARGS="-k deletes"
ARGS ?=

PLAIN_BENCHMARKS := $(addprefix bench-,scaling audit patches verify marts plan redo versions large tables start fleet recall latency)

.PHONY: demo docs test test-all test-slow test-trino lint soak endurance bench bench-peers bench-publish $(PLAIN_BENCHMARKS) senzing-sdks

demo: .venv/.run
	$(BIN)/curator demo $(ARGS)

test: .venv/.dev senzing-sdks
	$(PYTEST) -m quick $(ARGS)

test-all: .venv/.dev senzing-sdks
	$(PYTEST) $(ARGS)

# What CI leaves out: the longest stories, and most tests' repeats on a second database.
test-slow: .venv/.dev senzing-sdks
	$(PYTEST) -m slow $(ARGS)

# CI has no time for these either. They share one server, so they run in one process.
test-trino: .venv/.dev .tools/seaweedfs .tools/trino/bin/trino-server
	$(BIN)/python -m pytest -m trino tests/acceptance/fleet $(ARGS)

.tools/trino/bin/trino-server:
	@command -v micromamba >/dev/null || { echo "Trino is installed with micromamba, which is not on PATH."; exit 1; }
	micromamba create --yes --quiet --prefix "$(CURDIR)/.tools/trino" --channel conda-forge trino-server=434

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/sqlfluff lint models fleet/models fleet/tests
	$(BIN)/sqlfluff lint --ignore-local-config --config .ci/macros.sqlfluff macros fleet/macros

docs: .venv/.dev
	$(BIN)/python -P tests/support/command_reference.py

soak: .venv/.dev .tools/seaweedfs senzing-sdks
	PYTHONPATH=tests $(BIN)/python -m support.soak.parts $(ARGS)

endurance: .venv/.dev
	PYTHONPATH=tests $(BIN)/python -m support.failover.endurance $(ARGS)

# One at a time, and a missed target does not stop the others.
bench:
	$(MAKE) --keep-going --jobs 1 bench-peers bench-publish $(PLAIN_BENCHMARKS)

bench-publish: .venv/.dev .tools/bench/.ready
	$(BIN)/python benchmarks/publish.py --peers-python .tools/bench/bin/python $(ARGS)

bench-peers: .venv/.dev .tools/bench/.ready
	$(BIN)/python benchmarks/peers.py --peers-python .tools/bench/bin/python --json .tools/peers.json $(ARGS)
	.tools/bench/bin/python benchmarks/chart.py .tools/peers.json .tools/peers.svg

$(PLAIN_BENCHMARKS): bench-%: .venv/.dev senzing-sdks
	$(BIN)/python benchmarks/$*.py $(ARGS)

senzing-sdks: .tools/senzing3 .tools/senzing-ce .tools/senzing4

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Python 3.11 or newer is needed. Name it: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(BIN)/python
	@echo "Installing MES Curator in .venv. This takes a minute or two."
	$(PIP) --editable .
	@touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	@echo "Installing MES Curator and its test tools in .venv. This takes a minute or two."
	$(PIP) --editable ".[dev]"
	@touch $@ .venv/.run

# An S3 server. Its tests skip without it.
.tools/seaweedfs:
	micromamba create --yes --quiet --prefix "$(CURDIR)/$@" --channel conda-forge seaweedfs

# For the alert rules. Debian's package would also start a server, so it is only unpacked.
.tools/promtool:
	mkdir -p $@.deb && cd $@.deb && (apt-get download -qq promtool 2>/dev/null || apt-get download -qq prometheus) && dpkg-deb --extract *.deb .
	mv $@.deb/usr/bin/promtool $@ && rm -r $@.deb

# All of Senzing's SDKs import as `senzing`, so each has a folder of its own.
.tools/senzing3: | $(BIN)/python
	$(PIP) --target $@ senzing==3.0.1
.tools/senzing-ce: | $(BIN)/python
	$(PIP) --target $@ senzing-ce==3.3.0
.tools/senzing4: | $(BIN)/python
	$(PIP) --target $@ "senzing>=4.1,<5" "senzing-core>=1.0.3,<2"

.tools/bench/.ready: benchmarks/requirements.txt
	$(PYTHON) -m venv .tools/bench
	.tools/bench/bin/python -m pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@
