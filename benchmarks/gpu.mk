# `make gpu`: all that needs a GPU, in steps that can be run alone. See docs/gpu.md.
GPU_STEPS := gpu-tests gpu-training gpu-kernel gpu-searches gpu-recipe
.PHONY: gpu gpu-notice $(GPU_STEPS)
.NOTPARALLEL:  # a step would spoil another's timings

TRAIN := $(BIN)/python train.py logger=csv
AZUL := model=azul_128x32 data.nodes=200 match=null seed=0
ifneq ($(shell nvidia-smi --list-gpus 2>/dev/null | grep '^GPU'),)
TRAIN += trainer.accelerator=cuda
AZUL += data.games=2000 trainer.max_epochs=3
else
NOTICE := There is no NVIDIA GPU, so this is a rehearsal at toy size in the interpreter.
$(GPU_STEPS): export TRITON_INTERPRET = 1
AZUL += data.games=100 trainer.max_epochs=1
BENCHMARK := --rows 256 --seconds 0.2
RECIPE := model.hidden=[16] model.features=points data.games=1 data.refresh_games=1 \
	trainer.max_epochs=1 trainer.batch_size=32 match=null
endif

gpu: $(GPU_STEPS)

$(GPU_STEPS): install gpu-notice

gpu-notice:
	@echo $(or $(NOTICE),$$(nvidia-smi --list-gpus))

gpu-tests:  # those that only compile need no GPU, and are left to `make test`
	$(BIN)/pytest -q $(KERNEL_TESTS) -k 'not compil and not test_cpu'

gpu-training:
	$(TRAIN) $(AZUL)
	$(TRAIN) $(AZUL) trainer.precision=bf16-mixed model.int8=true

gpu-kernel:
	$(BIN)/python benchmarks/inference.py --only batches $(BENCHMARK)

gpu-searches:
	$(BIN)/python benchmarks/inference.py --only searches $(BENCHMARK)

gpu-recipe:
	$(TRAIN) experiment=backgammon_device $(RECIPE)
