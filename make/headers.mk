# The committed files that follow from the Rust code: the prototypes and the list of exports.

HEADER_GENERATOR ?= $(CARGO) run --quiet --package arcrt-headers --
EXPORTS := packaging/exports.txt

.PHONY: headers exports test-drift
headers: ## Regenerate the prototypes in include/ from src/ffi
	@$(HEADER_GENERATOR)

exports: $(BUILD)/obj/exports.txt ## Record the library's present exports as the intended ones
	cp $< $(EXPORTS)

# A program may hold its own copy of a variable, so sizes are part of the interface.
$(BUILD)/obj/exports.txt: $(BUILD)/lib/$(SONAME)
	@LC_ALL=C $(NM) --dynamic --defined-only --portability --radix=d $< | \
		awk '{ print $$1 ($$2 ~ /^[TW]$$/ ? "" : " data " $$4 + 0) }' >$@

test-drift: $(BUILD)/obj/exports.txt ## Check the prototypes, the exports and the needed libraries
	@$(HEADER_GENERATOR) --check
	@diff -u $(EXPORTS) $< || { echo "The exports changed. If that is meant, run 'make exports'."; exit 1; }
	@needed=$$(readelf --dynamic $(BUILD)/lib/$(SONAME)) && \
		! echo "$$needed" | grep NEEDED | grep -Ev '\[(lib(c|m|dl|pthread|gcc_s)\.so|ld-linux)'
	@echo "The prototypes and exports are as committed, and only the C library is needed."
