"""Checks a simply supported steel beam for bending, shear and deflection.

Each `yield UI(...)` pauses for a form, and whatever else is yielded goes into the report.
The check is elastic, takes the beam as laterally restrained, and uses one load factor.
"""

from dataclasses import dataclass

from sandtab import UI, Field, Markdown

E = 210e6  # kN/m²
LOAD_FACTOR = 1.5
STATIONS = 1000
GRADES = {"S235": 235, "S275": 275, "S355": 355}  # yield strength, MPa


@dataclass
class Section:
    mass: float  # kg/m
    inertia: float  # cm⁴
    modulus: float  # elastic, cm³
    shear_area: float  # cm²


SECTIONS = {
    "IPE 160": Section(15.8, 869, 109, 9.66),
    "IPE 200": Section(22.4, 1943, 194, 14.0),
    "IPE 240": Section(30.7, 3892, 324, 19.1),
    "IPE 300": Section(42.2, 8356, 557, 25.7),
    "IPE 400": Section(66.3, 23130, 1156, 42.7),
}


@dataclass
class Beam:
    """Lengths in m and forces in kN. A point load is (force, distance from the left support)."""

    span: float
    stiffness: float
    uniform: float
    points: list[tuple[float, float]]

    def reactions(self):
        right = self.uniform * self.span / 2 + sum(force * at for force, at in self.points) / self.span
        return self.uniform * self.span + sum(force for force, _ in self.points) - right, right

    def moment(self, x):
        passed = sum(force * max(0, x - at) for force, at in self.points)
        return self.reactions()[0] * x - self.uniform * x**2 / 2 - passed

    def deflection(self, x):
        span = self.span
        total = self.uniform * x * (span**3 - 2 * span * x**2 + x**3) / 24
        for force, at in self.points:
            near, far = (x, span - at) if x <= at else (span - x, at)
            total += force * far * near * (span**2 - far**2 - near**2) / (6 * span)
        return total / self.stiffness

    def greatest(self, effect):
        stations = [self.span * step / STATIONS for step in range(STATIONS + 1)]
        return max(effect(x) for x in stations + [at for _, at in self.points])


def table(heading, *rows):
    lines = [heading, [":--"] + ["--:"] * (len(heading) - 1), *rows]
    return Markdown("\n".join(f"| {' | '.join(line)} |" for line in lines))


def ask_for_loads(span):
    """A nested generator: one form for each point load, for as long as there are more."""
    points = []
    while True:
        load = yield UI(
            f"Point load {len(points) + 1}",
            [
                Field("force", "number", "Force", unit="kN", default=10, min=0, required=True),
                Field("at", "number", "From the left support", unit="m", default=span / 2, min=0, max=span),
                Field("another", "checkbox", "Add another point load", default=False),
            ],
        )
        points.append((load["force"], load["at"]))
        if not load["another"]:
            return points


def main():
    yield Markdown("# Beam check\nA simply supported steel beam. This is an illustration, not a design tool.")
    given = yield UI(
        "Beam",
        [
            Field("span", "number", "Span", unit="m", default=6, min=0.5, max=30, required=True),
            Field("section", "select", "Section", options=SECTIONS, default="IPE 240"),
            Field("grade", "select", "Steel grade", options=GRADES, default="S275"),
            Field("uniform", "number", "Uniform load", unit="kN/m", default=4, min=0, help="Its own weight is added."),
        ],
    )
    span, section, strength = given["span"], SECTIONS[given["section"]], GRADES[given["grade"]]
    uniform = given["uniform"] + section.mass * 9.81 / 1000
    yield Markdown(
        f"## Beam\n{given['section']} in {given['grade']}, spanning $L = {span:g}$ m, "
        f"with $I = {section.inertia}$ cm⁴ and $W = {section.modulus}$ cm³."
    )

    points = yield from ask_for_loads(span)
    beam = Beam(span, E * section.inertia * 1e-8, uniform, points)
    yield Markdown("## Loads")
    yield table(
        ["Load", "Size", "Position"],
        ["Uniform, with own weight", f"{uniform:.2f} kN/m", "whole span"],
        *([f"Point load {n}", f"{force:g} kN", f"{at:g} m"] for n, (force, at) in enumerate(points, 1)),
    )

    moment, shear = LOAD_FACTOR * beam.greatest(beam.moment), LOAD_FACTOR * max(beam.reactions())
    stress = moment / section.modulus * 1000
    yield Markdown(
        f"## Checks\nStrength is checked with the loads times {LOAD_FACTOR}, and deflection with them as given.\n\n"
        rf"$$\sigma = \frac{{M}}{{W}} = \frac{{{moment:.1f}\ \text{{kN m}}}}{{{section.modulus}\ \text{{cm}}^3}}"
        rf" = {stress:.0f}\ \text{{MPa}} \qquad \tau = \frac{{V}}{{A_v}} \le \frac{{f_y}}{{\sqrt 3}}"
        r" \qquad \delta \le \frac{L}{300}$$"
    )
    checks = [
        ("Bending", stress, strength, "MPa"),
        ("Shear", shear / section.shear_area * 10, strength / 3**0.5, "MPa"),
        ("Deflection", beam.greatest(beam.deflection) * 1000, span * 1000 / 300, "mm"),
    ]
    yield table(
        ["Check", "Value", "Limit", "Used"],
        *(
            [name, f"{value:.1f} {unit}", f"{most:.1f} {unit}", f"{value / most:.0%}"]
            for name, value, most, unit in checks
        ),
    )
    failed = [name.lower() for name, value, most, _ in checks if value > most]
    yield Markdown(f"**The beam fails** in {' and '.join(failed)}." if failed else "**The beam passes** every check.")
    return {"passes": not failed, "moment_kNm": moment, "shear_kN": shear}
