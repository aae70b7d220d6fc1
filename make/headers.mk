# The committed files that follow from the Rust code: prototypes and the list of exports.

HEADER_GENERATOR ?= $(CARGO) run --quiet --package arcrt-headers --

.PHONY: headers check-headers
headers: ## Regenerate the prototypes in include/ from src/ffi
	@$(HEADER_GENERATOR)

check-headers:
	@$(HEADER_GENERATOR) --check
