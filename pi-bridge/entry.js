// Installed as index.ts. In a package of "type": "module", Node would import a .js and give it a second copy of Pi.
import { createRequire } from "node:module";
import * as pi from "@earendil-works/pi-coding-agent";

// Pi transpiles whatever an extension imports, which is slow for a bundle, so Node loads it instead.
// Node would keep it for good; forgetting it lets /reload pick up an upgrade.
const require = createRequire(import.meta.url);
const bundle = require.resolve("./bridge.cjs");
const { createFactory } = require(bundle);
delete require.cache[bundle];

export default createFactory(pi, bundle.replace(/bridge\.cjs$/, "index.ts"));
