import { useSignal } from "@preact/signals";
import { type IndexChoice, npmRegistry, pypiIndex } from "../settings/package-index.js";
import { Button } from "../ui/controls.js";

export function IndexSettings() {
  return (
    <>
      <IndexSetting
        choice={pypiIndex}
        title="Package index"
        example="https://…/simple/"
        whenOn="Python packages that Pyodide lacks come from this index."
        whenOff="There is none, so only Pyodide's own packages and your wheels can be installed."
      />
      <IndexSetting
        choice={npmRegistry}
        title="npm registry"
        example="https://…/"
        whenOn="The packages that JavaScript and TypeScript import come from this registry."
        whenOff="There is none, so only Node's own modules and your files can be imported."
      />
    </>
  );
}

type Props = { choice: IndexChoice } & Record<"title" | "example" | "whenOn" | "whenOff", string>;

function IndexSetting({ choice, title, example, whenOn, whenOff }: Props) {
  const { site: siteIndex, active: activeIndex } = choice;
  const chosen = choice.chosen.value;
  const problem = useSignal("");
  function choose(address: string | undefined) {
    try {
      choice.choose(address);
      problem.value = "";
    } catch (error) {
      problem.value = (error as Error).message;
    }
  }
  return (
    <section class="setting">
      <h3>{title}</h3>
      <p class="hint">{chosen ? `${whenOn} It sees their names and your IP address.` : whenOff}</p>
      <form
        class="copyable"
        onSubmit={(event) => {
          event.preventDefault();
          choose(String(new FormData(event.currentTarget).get("address")).trim() || undefined);
        }}
      >
        <input
          key={chosen}
          name="address"
          defaultValue={chosen ?? ""}
          aria-label={title}
          aria-invalid={problem.value !== ""}
          placeholder={example}
          inputMode="url"
          autocapitalize="off"
          spellcheck={false}
        />
        <Button type="submit" look="outline" label="Use" />
      </form>
      <div class="field-row">
        <Button look="outline" label="Turn off" disabled={!chosen} action={() => choose(undefined)} />
        {siteIndex && (
          <Button
            look="outline"
            label="Use the site's"
            disabled={chosen === siteIndex}
            action={() => choose(siteIndex)}
          />
        )}
      </div>
      <p class="hint" role="status">
        {problem.value || (chosen !== activeIndex && "The change takes effect when you reload.")}
      </p>
      {chosen !== activeIndex && <Button look="outline" label="Reload now" action={() => location.reload()} />}
    </section>
  );
}
