# Fuzzing of the parsers. A failing input is saved under fuzz/artifacts/.

FUZZ_TARGETS ?= $(basename $(notdir $(wildcard fuzz/targets/*.rs)))
FUZZ_SECONDS ?= 60
CARGO_FUZZ ?= $(BUILD)/tools/bin/cargo-fuzz

$(BUILD)/tools/bin/cargo-fuzz:
	$(CARGO) install cargo-fuzz --version 0.13.2 --locked --root $(BUILD)/tools

# RUSTC_BOOTSTRAP lets a stable compiler use AddressSanitizer.
.PHONY: fuzz
fuzz: $(CARGO_FUZZ) | $(AFTER_SETUP) ## Fuzz each parser for FUZZ_SECONDS (FUZZ_TARGETS selects some)
	mkdir -p fuzz/corpus/snapshot && cp crates/heap-graph/tests/stored/* fuzz/corpus/snapshot
	set -e; for target in $(FUZZ_TARGETS); do \
		RUSTC_BOOTSTRAP=1 $(CARGO_FUZZ) run $$target -- -dict=fuzz/words.dict -timeout=10 \
			-max_total_time=$(FUZZ_SECONDS) -verbosity=0 -print_final_stats=1; \
	done

.PHONY: lint-fuzz
lint-fuzz: ## Compile and lint the fuzzers, which the workspace leaves out
	$(CARGO) fmt --manifest-path fuzz/Cargo.toml --check
	$(CARGO) clippy --manifest-path fuzz/Cargo.toml -- -D warnings
