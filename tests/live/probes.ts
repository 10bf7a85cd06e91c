import { once } from "node:events";
import { createServer } from "node:net";
import { onTestFinished } from "vitest";

/** A loopback port that counts the TCP connections made to it, and those of them that sent anything. */
export async function listen() {
  const seen = { connections: 0, requests: 0 };
  const sockets = [];
  const server = createServer((socket) => {
    seen.connections++;
    sockets.push(socket.on("error", () => {}));
    socket.once("data", () => {
      seen.requests++;
      socket.end("HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n");
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return { url: `http://127.0.0.1:${server.address().port}/`, seen };
}

const add = (tag, properties) => `document.body.append(Object.assign(document.createElement("${tag}"), ${properties}))`;
const link = (rel) => add("link", `{ rel: "${rel}", href: url, as: "script" }`);
const webRtc = `const peer = new RTCPeerConnection({ iceServers: [{ urls: "turn:" + new URL(url).host + "?transport=tcp", username: "u", credential: "c" }] });
  peer.createDataChannel(""); peer.setLocalDescription();`;

/** Ways for a script to reach `url`, which is in scope. */
export const scriptProbes = {
  fetch: "fetch(url)",
  beacon: "navigator.sendBeacon(url)",
  webSocket: 'new WebSocket(url.replace("http", "ws"))',
  eventSource: "new EventSource(url)",
  image: "new Image().src = url",
  media: "new Audio(url)",
  script: "import(url)",
  style: link("stylesheet"),
  font: 'new FontFace("f", "url(" + url + ")").load()',
  worker: 'new Worker(URL.createObjectURL(new Blob(["fetch(" + JSON.stringify(url) + ")"])))',
  form: `${add("form", "{ action: url }")}; document.forms[0].submit()`,
  popup: "open(url)",
  prefetch: link("prefetch"),
  preconnect: link("preconnect"),
  navigation: "location.href = url",
  refresh: add("meta", '{ httpEquiv: "refresh", content: "0;url=" + url }'),
  childFrame: add("iframe", "{ src: url }"),
  webRtc,
  nestedWebRtc: `const code = "const url = " + JSON.stringify(url) + ";" + ${JSON.stringify(webRtc)};
    const src = URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
    ${add("iframe", '{ srcdoc: "<scr" + "ipt>{" + code + "}</scr" + "ipt><scr" + "ipt src=" + src + "></scr" + "ipt>" }')}`,
};

/** Ways for a chart's spec to name `url`. */
export const chartProbes = (url, bars, line) => ({
  plotly: [
    {
      data: [{ ...line.data[0], text: `<a href="${url}" target="_self">x</a>`, mode: "text" }],
      layout: {
        images: [{ source: url, sizex: 1, sizey: 1 }],
        title: { text: `<a href="${url}" target="_self">link</a>` },
      },
    },
    { data: [{ type: "image", source: url }], layout: { font: { family: `x; background: url(${url})` } } },
    { data: [{ type: "choropleth", geojson: url, locations: ["a"], z: [1] }] },
    {
      data: [{ type: "scattergeo", lat: [1], lon: [1] }],
      layout: { geo: { scope: "oceania" } },
      config: { topojsonURL: url },
    },
  ],
  vegaLite: [
    { ...bars, encoding: { ...bars.encoding, href: { value: url }, tooltip: { value: { image: url } } } },
    { ...bars, data: { url } },
    { ...bars, mark: "image", encoding: { ...bars.encoding, url: { value: url } } },
    { ...bars, usermeta: { embedOptions: { config: url, patch: url } }, background: `url(${url})` },
  ],
});
