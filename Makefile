# Everything runs in .venv, which the first target that needs it sets up.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: report app test lint lab rebuild screenshots bench wheel

report: .venv/with-fast  ## the balance report, in reports/
	$(BIN)/sim report

app: .venv/with-app  ## Woundlab in a browser
	$(BIN)/sim app

test: .venv/with-dev
	$(BIN)/pytest -n auto --dist worksteal

lint: .venv/with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

lab: .venv/with-lab  ## open the notebooks
	$(BIN)/jupyter lab notebooks

rebuild: .venv/with-lab  ## all that is generated and committed
	$(BIN)/python docs/refresh.py
	$(BIN)/python notebooks/rebuild.py
	$(BIN)/sim report

screenshots: .venv/with-dev  ## the docs' pictures of the app
	$(BIN)/python docs/screenshots.py

bench: .venv/with-bench
	$(BIN)/python benchmarks/speed.py

wheel: .venv/with-dev
	$(BIN)/python -m build --wheel

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/with-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[fast,$*]"
	touch $@
