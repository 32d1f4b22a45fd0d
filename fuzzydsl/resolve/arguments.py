"""Whether the arguments of a call, a `solve`, an `extends` or an `import` fit what they are given to."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from fuzzydsl.errors import ModelError, Span, counted, listing, suggestion
from fuzzydsl.resolve.model import ResolvedModel, Signature
from fuzzydsl.syntax import nodes


def signature_of(function: nodes.Function) -> Signature:
    if isinstance(function, nodes.Rules):
        return Signature(tuple(str(binder.name) for binder in function.inputs), len(function.inputs))
    formals = function.formals
    return Signature(tuple(formal.name for formal in formals), sum(formal.default is None for formal in formals))


def takes(signature: Signature, count: int, named: Collection[str]) -> bool:
    """Whether a call fits that has `count` arguments without a name."""
    parameters = signature.parameters
    is_few_enough = count <= len(parameters) or signature.variadic
    return is_few_enough and set(parameters[count : signature.required]) <= set(named) <= set(parameters[count:])


def check_any_call(name: str, signatures: Sequence[Signature], call: nodes.Call) -> None:
    """A call must fit one of the definitions of its name. The last explains a misfit."""
    count, named = len(call.arguments), [keyword.name for keyword in call.keywords]
    fitting = next((signature for signature in signatures if takes(signature, count, named)), signatures[-1])
    check_call(name, fitting, count, call.keywords, call.span)


def check_distinct(named: Iterable[nodes.Keyword | nodes.Binder | nodes.Formal | nodes.RuleOption], what: str) -> None:
    seen = set()
    for node in named:
        if node.name is not None and node.name in seen:
            raise ModelError(f"the {what} `{node.name}` appears twice", node.span, help="rename or remove one")
        seen.add(node.name)


def check_call(name: str, signature: Signature, count: int, keywords: Sequence[nodes.Keyword], span: Span) -> None:
    """`count` is the number of arguments without a name."""
    parameters = signature.parameters
    usage = f"it is called as `{name}({', '.join(parameters)}{', ...' if signature.variadic else ''})`"
    check_distinct(keywords, "argument")
    for keyword in keywords:
        if keyword.name not in parameters:
            advice = suggestion(keyword.name, parameters) or usage
            raise ModelError(f"`{name}` has no argument named `{keyword.name}`", keyword.span, help=advice)
        if keyword.name in parameters[:count]:
            raise ModelError(f"`{name}` is given `{keyword.name}` twice", keyword.span, help=usage)
    if count > len(parameters) and not signature.variadic:
        most = "at most " if signature.required < len(parameters) else ""
        raise ModelError(f"`{name}` takes {most}{counted(len(parameters), 'argument')}, not {count}", span, help=usage)
    named = {keyword.name for keyword in keywords}
    if missing := [f"`{parameter}`" for parameter in parameters[count : signature.required] if parameter not in named]:
        raise ModelError(f"`{name}` needs a value for {listing(missing)}", span, help=usage)
    if count + len(keywords) < signature.required:
        raise ModelError(f"`{name}` needs at least {counted(signature.required, 'argument')}", span, help=usage)


def check_inputs(arguments: Sequence[nodes.Keyword], model: ResolvedModel, name: str) -> None:
    """Refuse a value for anything but a set, a table or a parameter of the model called `name`."""
    check_distinct(arguments, "argument")
    inputs = model.inputs
    for argument in arguments:
        if declared := model.declarations.get(argument.name):
            model.require_exposed(declared, argument.span)
        if argument.name not in (*inputs, nodes.WHOLE_MODEL):
            choices = f"it takes {listing(inputs, 12)}" if inputs else "it takes no values; declare one with `param`"
            if argument.name in model.declarations:
                message, advice = f"`{argument.name}` is not an input of `{name}`", choices
            else:
                message = f"`{name}` has no set, table or parameter named `{argument.name}`"
                advice = suggestion(argument.name, inputs) or choices
            raise ModelError(message, argument.span, help=advice)
