PYTHON ?= python$(shell cat .python-version)
EXTRAS ?=
BIN := .venv/bin
# CUDA=1 installs both frameworks for an NVIDIA GPU. That is the default where its driver is found.
CUDA ?= $(if $(shell command -v nvidia-smi),1,0)
PINNED := $(if $(filter 1,$(CUDA)),constraints-cuda.txt,constraints.txt)
INSTALLED := .venv/.installed-$(or $(EXTRAS),base)-cuda$(CUDA)
SYNTHETIC := pendulum sliding_block bouncing_ball thrown_ball
MODELS := background track ppi paig
DEMO := experiment=bouncing_ball style=room experiment.train=32 test_videos=5
PAPER_STEPS ?= 250
SUITE_OPTIONS = $(if $(RAW),--raw "$$RAW") $(if $(JOBS),--jobs $(JOBS)) $(OVERRIDES)
ENCODERS := facebook/dinov2-small facebook/vit-mae-base google/siglip2-base-patch16-224
comma := ,

# The shell reads RAW from the environment, so that any folder name works.
export RAW

.PHONY: setup lint check test gpu-check demo synthetic real benchmark benchmark-full benchmark-paper ablations bench latents tabletop

setup: $(INSTALLED)

$(INSTALLED): pyproject.toml $(PINNED)
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint $(PINNED) --editable ".[paig,ppi,sweeps,tabletop,dev$(if $(filter 1,$(CUDA)),$(comma)cuda)$(if $(EXTRAS),$(comma)$(EXTRAS))]"
	$(BIN)/python -m compileall -q harness paig ppi latent_ode physvid
	touch $@

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

check: lint
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m "not slow"

test: lint
	$(BIN)/pytest --numprocesses 2 --dist worksteal

gpu-check: setup
	$(BIN)/python -m benchmarks.gpu_check

demo: setup
	runs=runs/demo-$$(date +%Y%m%d-%H%M%S)-$$$$; \
	for model in $(MODELS); do \
		$(BIN)/python -m harness.run model=$$model $(DEMO) out=$$runs/$$model || exit; \
	done; \
	$(BIN)/physvid report $$runs --out reports/demo

synthetic: setup
	for experiment in $(SYNTHETIC); do $(BIN)/physvid generate $$experiment $(if $(style),style=$(style)) $(OVERRIDES) || exit; done

real: setup
	$(BIN)/physvid real $(if $(RAW),"$$RAW") $(if $(style),--style $(style))

benchmark: setup
	$(BIN)/physvid benchmark default $(SUITE_OPTIONS) --out reports/benchmark

benchmark-full: setup
	$(BIN)/physvid benchmark full $(SUITE_OPTIONS)

benchmark-paper: setup
	PAPER_STEPS=$(PAPER_STEPS) $(BIN)/physvid benchmark paper $(SUITE_OPTIONS)

ablations: setup
	$(BIN)/physvid benchmark ablations $(SUITE_OPTIONS)

bench: setup
	$(BIN)/python -m benchmarks.speed $(ONLY)

tabletop: setup
	$(BIN)/physvid tabletop

# An encoder whose weights cannot be downloaded is named in the report, and stops nothing.
latents:
	$(MAKE) setup EXTRAS=all
	runs=runs/latents-$$(date +%Y%m%d-%H%M%S)-$$$$; \
	for experiment in pendulum bouncing_ball; do \
		data=$$($(BIN)/physvid generate $$experiment) || exit; \
		for model in ppi paig; do \
			$(BIN)/python -m harness.run model=$$model dataset=$$data test_videos=5 out=$$runs/fits/$$experiment-$$model && \
			$(BIN)/physvid latents $$runs/fits/$$experiment-$$model --video 2 --out $$runs/latents/$$experiment-$$model || exit; \
		done; \
		for encoder in $(ENCODERS); do \
			$(BIN)/physvid latents $$data --video 2 --encoder $$encoder --out $$runs/latents/$$experiment-$${encoder#*/}; \
		done; \
	done; \
	$(BIN)/physvid report $$runs/latents --out reports/latents
