import { serve } from "../sealed/inside.js";
import { Manager } from "./frame/manager.js";
import { disarmLinks } from "./frame/markup.js";
import { addStyles } from "./frame/styles.js";
import type { FromWidgetFrame, ToWidgetFrame } from "./messages.js";

serve<ToWidgetFrame, FromWidgetFrame>((page) => {
  addStyles();
  disarmLinks(page.root);
  const manager = new Manager(page);
  return {
    receive(message) {
      if (message.type === "models") manager.update(message.models, message.changesSeen);
      else if (message.type === "custom") manager.deliver(message);
      else if (message.type === "chart") manager.charts.supply(message.serial, message.answer);
      else {
        manager.runsScripts = message.runsScripts;
        manager.draw(message.root, page.root).catch(page.fail);
      }
    },
    restyle: () => manager.charts.restyle(),
  };
});
