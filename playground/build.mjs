// Makes the site. `cargo xtask playground` runs this with the site's folder and the compiler's WebAssembly.

import { copyFile, mkdir, readFile, readdir, rm, writeFile } from "node:fs/promises";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { Compiler } from "./web/compiler/wasm.js";

const [site, wasm] = process.argv.slice(2);
const here = fileURLToPath(new URL(".", import.meta.url));
const root = join(here, "..");

/** The shaders and the Rust under a folder of the repository. */
async function sourcesIn(folder) {
  const names = await readdir(join(root, folder), { recursive: true });
  const paths = names.map((name) => `${folder}/${name.replaceAll(sep, "/")}`);
  return paths.filter((path) => /\.(rs|clsl)$/.test(path)).sort();
}

/** The menu's examples. The compiler finds them in each file, and says which fit. A first visit opens the first. */
async function examples() {
  const compiler = await Compiler.start(await WebAssembly.compile(await readFile(wasm)));
  const groups = {
    Examples: ["playground/start.clsl", ...(await sourcesIn("examples")), "README.md"],
    Tutorial: ["docs/tutorial.md"],
  };
  const bySource = new Map();
  for (const [group, paths] of Object.entries(groups)) {
    for (const path of paths) {
      const text = await readFile(join(root, path), "utf8");
      for (const example of compiler.ask({ examples: { path, text } })) {
        if (!bySource.has(example.source)) bySource.set(example.source, { group, path, ...example });
      }
    }
  }
  return [...bySource.values()];
}

/** The licences of clsl and of the npm packages that are bundled, which ask to go with each copy. */
async function licences() {
  const { packages } = JSON.parse(await readFile(join(here, "package-lock.json"), "utf8"));
  const bundled = Object.keys(packages).filter((folder) => folder && !packages[folder].dev);
  const texts = bundled.map(async (folder) => {
    return `${folder.replace("node_modules/", "")}\n\n${await readFile(join(here, folder, "LICENSE"), "utf8")}`;
  });
  return [`clsl\n\n${await readFile(join(root, "LICENSE"), "utf8")}`, ...(await Promise.all(texts))].join("\n\n");
}

await rm(site, { recursive: true, force: true });
await mkdir(site, { recursive: true });
await build({
  absWorkingDir: here,
  entryPoints: { main: "web/main.js", worker: "web/compiler/worker.js", style: "web/style/index.css" },
  outdir: site,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
});
await copyFile(join(here, "web/index.html"), join(site, "index.html"));
await copyFile(wasm, join(site, "clsl.wasm"));
await writeFile(join(site, "examples.json"), JSON.stringify(await examples()));
await writeFile(join(site, "licences.txt"), await licences());
