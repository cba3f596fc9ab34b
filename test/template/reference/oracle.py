"""Answers cases with the real programs: JSON in, and for each case a repr, or null for an error."""

import copy
import json
import os
import re
import sys
import warnings
from collections.abc import Iterator, MappingView

warnings.simplefilter("ignore")
FILES = os.path.join(os.path.dirname(__file__), "files")


def plain(value):
    """Only the kinds that a variable can hold. Anything else, such as an undefined value, is an error."""
    if isinstance(value, dict):
        return {plain(key): plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    for kind in (bool, int, float, str):
        if isinstance(value, kind):
            return kind(value)
    if value is not None:
        raise TypeError(type(value))
    return None


def jinja(variables):
    import functools

    import jinja2

    def unrolled(function):
        @functools.wraps(function)
        def call(*args, **named):
            result = function(*args, **named)
            return list(result) if isinstance(result, (Iterator, MappingView, range)) else result

        return call

    # Ansible's settings. It too turns what a filter yields into a list.
    environment = jinja2.Environment(undefined=jinja2.StrictUndefined, trim_blocks=True, optimized=False)
    environment.filters = {name: unrolled(function) for name, function in environment.filters.items()}
    environment.globals["range"] = unrolled(range)

    def answer(kind, source):
        # Jinja's indent filter appends to a list that it is given.
        fresh = copy.deepcopy(variables)
        if kind == "expression":
            return environment.compile_expression(source, undefined_to_none=False)(fresh)
        return environment.from_string(source).render(fresh)

    return answer


def ansible(variables):
    from ansible.parsing.dataloader import DataLoader
    from ansible.plugins.loader import init_plugin_loader
    from ansible.template import Templar, trust_as_template

    init_plugin_loader()
    loader = DataLoader()
    loader.set_basedir(FILES)
    templar = Templar(loader=loader, variables=variables).copy_with_new_env(searchpath=[FILES])
    kinds = {
        "template": templar.template,
        "file": lambda source: templar.template(source, escape_backslashes=False),
        "condition": templar.evaluate_conditional,
    }

    def answer(kind, source):
        templar.available_variables = copy.deepcopy(variables)
        return kinds[kind](trust_as_template(source))

    return answer


collections = ansible


def regex(_variables):
    def answer(pattern, text, replacement):
        return [re.search(pattern, text) is not None, re.findall(pattern, text), re.sub(pattern, replacement, text)]

    return answer


def yaml(_variables):
    import yaml as pyyaml

    class Loader(pyyaml.CSafeLoader):
        pass

    Loader.add_constructor("tag:yaml.org,2002:timestamp", Loader.construct_scalar)
    return lambda text: pyyaml.load(text, Loader)


def attempt(answer, case):
    try:
        return repr(plain(answer(*case)))
    except Exception:
        return None


request = json.load(sys.stdin)
reference = globals()[sys.argv[1]](request["variables"])
json.dump([attempt(reference, case) for case in request["cases"]], sys.stdout)
