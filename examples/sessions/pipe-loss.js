// Head loss and pump power for water in a run of pipes, by Darcy-Weisbach and Colebrook.
// Each `yield UI(...)` pauses for a form, and whatever else is yielded goes into the report.

import { Field, Markdown, UI } from "sandtab";

const G = 9.81; // m/s²
const DENSITY = 998; // kg/m³, at 20 °C
const VISCOSITY = 1.004e-6; // m²/s, at 20 °C
const ROUGHNESS_MM = { Plastic: 0.0015, Steel: 0.045, "Cast iron": 0.26 };
const BEND_COEFFICIENT = 0.9;

function frictionFactor(reynolds, relativeRoughness) {
  if (reynolds < 2300) return 64 / reynolds;
  let factor = 0.02;
  for (let round = 0; round < 30; round++) {
    factor = (-2 * Math.log10(relativeRoughness / 3.7 + 2.51 / (reynolds * Math.sqrt(factor)))) ** -2;
  }
  return factor;
}

function analyse({ length, bore, material, bends }, flow) {
  const diameter = bore / 1000;
  const velocity = flow / ((Math.PI * diameter ** 2) / 4);
  const factor = frictionFactor((velocity * diameter) / VISCOSITY, ROUGHNESS_MM[material] / bore);
  const loss = (((factor * length) / diameter + bends * BEND_COEFFICIENT) * velocity ** 2) / (2 * G);
  return { velocity, factor, loss };
}

function table(heading, rows) {
  const lines = [heading, heading.map((_, column) => (column ? "--:" : ":--")), ...rows];
  return Markdown(lines.map((line) => `| ${line.join(" | ")} |`).join("\n"));
}

const number = (name, label, unit, value, more) =>
  Field(name, { type: "number", label, unit, default: value, ...more });

/** A nested generator: one form for each pipe, for as long as there are more. */
function* askForPipes() {
  const pipes = [];
  do {
    const pipe = yield UI(`Pipe ${pipes.length + 1}`, [
      number("length", "Length", "m", 100, { min: 0 }),
      number("bore", "Inside diameter", "mm", 80, { min: 5 }),
      Field("material", { type: "select", label: "Material", options: Object.keys(ROUGHNESS_MM), default: "Steel" }),
      number("bends", "Right-angle bends", undefined, 4, { min: 0, step: 1 }),
      Field("another", { type: "checkbox", label: "Add another pipe", default: false }),
    ]);
    pipes.push(pipe);
  } while (pipes.at(-1).another);
  return pipes;
}

export function* main() {
  yield Markdown("# Pipe losses\nWater at 20 °C, pumped through pipes in series.");
  const duty = yield UI("Duty", [
    number("flow", "Flow", "L/s", 8, { min: 0.01, required: true }),
    number("lift", "Static lift", "m", 12, { min: 0, help: "From the lower water level to the upper." }),
    number("efficiency", "Pump efficiency", "%", 70, { min: 1, max: 100 }),
  ]);
  const flow = duty.flow / 1000;
  yield Markdown(`## Duty\n$Q = ${duty.flow}$ L/s, lifted by ${duty.lift} m.`);

  const pipes = (yield* askForPipes()).map((pipe) => ({ ...pipe, ...analyse(pipe, flow) }));
  yield Markdown(String.raw`## Losses
$$h = \left(f \frac{L}{D} + \sum K\right) \frac{v^2}{2g} \qquad
\frac{1}{\sqrt f} = -2 \log_{10}\left(\frac{\varepsilon}{3.7 D} + \frac{2.51}{\mathrm{Re} \sqrt f}\right)$$`);
  yield table(
    ["Pipe", "Length", "Bore", "Velocity", "Friction factor", "Loss"],
    pipes.map(({ material, length, bore, velocity, factor, loss }, index) => [
      `${index + 1}. ${material}`,
      `${length} m`,
      `${bore} mm`,
      `${velocity.toFixed(2)} m/s`,
      factor.toFixed(4),
      `${loss.toFixed(2)} m`,
    ]),
  );

  const head = pipes.reduce((sum, pipe) => sum + pipe.loss, duty.lift);
  const kilowatts = (DENSITY * G * flow * head) / (duty.efficiency / 100) / 1000;
  yield Markdown(String.raw`## Pump
$$P = \frac{\rho g Q H}{\eta}$$

The pump must give a head of **${head.toFixed(1)} m**, and draws **${kilowatts.toFixed(2)} kW**.`);
  return { head, kilowatts };
}
