PYTHON ?= python3
EXTRAS ?=
BIN := .venv/bin
INSTALLED := .venv/.installed-$(or $(EXTRAS),base)
SYNTHETIC := pendulum sliding_block bouncing_ball thrown_ball
MODELS := background static track ppi paig
comma := ,

# The shell reads RAW from the environment, so that any folder name works.
export RAW

.PHONY: setup test demo synthetic real

setup: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable ".[paig,ppi,dev$(if $(EXTRAS),$(comma)$(EXTRAS))]"
	touch $@

test: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	$(BIN)/pytest

demo: setup
	runs=runs/demo-$$(date +%Y%m%d-%H%M%S)-$$$$; \
	for model in $(MODELS); do \
		$(BIN)/python -m harness.run model=$$model experiment=bouncing_ball out=$$runs/$$model || exit; \
	done; \
	$(BIN)/physvid report $$runs --out reports/demo

synthetic: setup
	for experiment in $(SYNTHETIC); do $(BIN)/physvid generate $$experiment $(if $(style),style=$(style)) $(OVERRIDES) || exit; done

real: setup
	$(BIN)/physvid real $(if $(RAW),"$$RAW") $(if $(style),--style $(style))
