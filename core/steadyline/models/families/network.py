"""A Bayesian network as a predictor: the targets' expected values, given every input."""

import numpy as np

from steadyline.dataset import Floats, Role
from steadyline.messages import msg
from steadyline.models.contract import Equation, Family, Fit, Part, Problem
from steadyline.models.graph import Graph
from steadyline.models.least_squares import Ridge
from steadyline.models.settings import Setting, Values
from steadyline.models.tabular import tabulate
from steadyline.network.fitted import Network
from steadyline.network.knowledge import Knowledge
from steadyline.network.learn import learn
from steadyline.network.observations import from_matrix
from steadyline.runtime.views import Lagged, Term

_MOST_TERMS = 40


def as_fit(network: Network, terms: dict[str, Term], outputs: list[str], intervenes: bool = True) -> Fit:
    """`terms` says where each of the network's inputs is read. A fit that `intervenes` carries the network itself."""
    weights, constant = network.regression(network.moments.places(outputs))
    used = [i for i, name in enumerate(network.names) if name in terms and weights[i].any()]
    view = Lagged(tuple(terms[network.names[i]] for i in used) or (Term(0),))
    slopes: Floats = weights[used] if used else np.zeros((1, len(outputs)))

    def write(graph: Graph, x: str) -> str:
        return graph.op("Add", graph.op("MatMul", x, slopes), constant)

    products = [(), *((i,) for i in range(len(slopes)))]
    return Fit(
        (Part(view, lambda x: x @ slopes + constant, write),),
        {"network": network.to_dict()} if intervenes else {},
        (
            msg(
                "The network has {edges} edges; the prediction reads {n} inputs.",
                edges=len(network.edges()),
                n=len(used),
            ),
        ),
        equation=Equation(view, np.zeros(len(slopes)), np.ones(len(slopes)), products, np.vstack([constant, slopes])),
    )


def _network(problem: Problem, settings: Values) -> Fit:
    table = tabulate(problem, settings, most_rows=50_000)
    strongest = np.argsort(-np.abs(Ridge(table.x, table.y).weights(0.01)).sum(1), kind="stable")
    kept = np.sort(strongest[:_MOST_TERMS])
    plain = not problem.horizon and not table.view.history and len(set(problem.names)) == len(table.view.terms)
    chosen = [table.view.terms[i] for i in kept]
    terms = {problem.names[term.column] if plain else f"x{i}": term for i, term in enumerate(chosen)}
    outputs = list(problem.targets) if plain else [f"y{i}" for i in range(table.y.shape[1])]
    x = table.x[:, kept] * table.x_scale.spread[kept] + table.x_scale.centre[kept]
    y = table.y * table.y_scale.spread + table.y_scale.centre
    names = [*terms, *outputs]
    seen = from_matrix(np.hstack([x, y]), names, problem.ordered and plain, preferred=names)
    roles: dict[str, Role] = {each.name: "adjustable" for each in problem.inputs if plain and each.role == "adjustable"}
    known = Knowledge(roles=roles | dict.fromkeys(outputs, "target"))
    network, _strength = learn(seen, known, settings["search"], progress=problem.progress)
    return as_fit(network, terms, outputs, plain)


FAMILIES = (
    Family(
        "network",
        msg("Bayesian network"),
        msg("Straight-line links between the tags, keeping only those that the data supports."),
        _network,
        (
            Setting(
                "search",
                msg("Search"),
                "orders",
                options={"orders": msg("Most accurate"), "mmhc": msg("Distance covariance, then MMHC")},
            ),
        ),
        order=16,
    ),
)
