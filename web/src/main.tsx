import { render } from "preact";
import { App } from "./app";
import { loadEngine } from "./engine/load";
import { queues } from "./engine/worker-queue";
import { watchFocus } from "./focus";
import { watchAddressBar } from "./state/links";
import { startSession } from "./state/session";
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/form.css";
import "./styles/results.css";

const root = document.getElementById("page") as HTMLElement;

// These two workers give the first answer.
Promise.all([loadEngine(), queues.primary.ensureWorker(), queues.forms.ensureWorker()]).then(
  () => {
    startSession();
    watchAddressBar();
    root.replaceChildren();
    render(<App />, root);
    watchFocus(root);
  },
  (error: unknown) => {
    const message = `This browser cannot run spellodds. Try a newer Chrome, Edge, Firefox or Safari. (${error})`;
    root.querySelector("p")?.replaceChildren(message);
  },
);
