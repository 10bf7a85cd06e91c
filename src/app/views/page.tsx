import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { siteSettings } from "../../protocol/site-settings.js";
import { NewVersionBanner } from "../contents/marks.js";
import { FolderBanner } from "../folders/controls.js";

interface PageProps {
  title: string;
  /** Takes the place of the visible title. */
  toolbar?: ComponentChildren;
  actions?: ComponentChildren;
  banners?: ComponentChildren;
  children?: ComponentChildren;
}

export function Page({ title, toolbar, actions, banners, children }: PageProps) {
  useEffect(() => {
    document.title = `${title} · Sandtab`;
  }, [title]);
  return (
    <>
      <div class="toolbar">
        <h1 class={toolbar ? "unseen" : "title"}>{title}</h1>
        {toolbar ?? actions}
      </div>
      <div class="banners">
        {siteSettings.hasContents && <NewVersionBanner />}
        <FolderBanner />
        {banners}
      </div>
      <div class="page">{children}</div>
    </>
  );
}
