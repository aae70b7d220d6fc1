# `make help` lists the targets. Each file in make/ does one job.

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:

BUILD ?= build
CARGO ?= cargo
CLANG ?= clang
OBJC = $(CLANG)

.PHONY: all clean help
all: runtime foundation checker ## Build everything under build/

include make/setup.mk make/runtime.mk make/foundation.mk make/headers.mk make/test.mk make/peers.mk make/memlab.mk make/checkers.mk make/debian.mk make/soak.mk make/fuzz.mk make/python.mk make/install.mk
include examples/examples.mk benches/bench.mk

clean: ## Remove build/
	rm -rf $(BUILD)

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-18s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)
