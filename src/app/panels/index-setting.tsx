import { useSignal } from "@preact/signals";
import { activeIndex, chooseIndex, chosenIndex, siteIndex } from "../settings/package-index.js";
import { Button } from "../ui/controls.js";

export function IndexSetting() {
  const chosen = chosenIndex.value;
  const problem = useSignal("");
  function choose(address: string | undefined) {
    try {
      chooseIndex(address);
      problem.value = "";
    } catch (error) {
      problem.value = (error as Error).message;
    }
  }
  return (
    <section class="setting">
      <h3>Package index</h3>
      <p class="hint">
        {chosen
          ? "Python packages that Pyodide lacks come from this index. It sees their names and your IP address."
          : "There is none, so only Pyodide's own packages and your wheels can be installed."}
      </p>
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
          aria-label="Package index"
          aria-invalid={problem.value !== ""}
          placeholder="https://…/simple/"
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
