# The checks on the gdb extension. Their tools go in a virtual environment under build/.

PYTHON_TOOLS := $(BUILD)/python-tools

$(PYTHON_TOOLS)/installed: tools/gdb/requirements.txt | $(AFTER_SETUP)
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --requirement $<
	@touch $@

.PHONY: lint-python
lint-python: $(PYTHON_TOOLS)/installed ## Check the gdb extension with ruff and mypy
	$(PYTHON_TOOLS)/bin/ruff check --no-cache tools/gdb
	$(PYTHON_TOOLS)/bin/ruff format --no-cache --diff tools/gdb
	$(PYTHON_TOOLS)/bin/mypy --config-file tools/gdb/pyproject.toml --cache-dir $(PYTHON_TOOLS)/cache tools/gdb
