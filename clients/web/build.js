// Bundle the app into dist/, or into the folder given as the argument.

import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL(".", import.meta.url));
const outdir = resolve(process.argv[2] ?? join(root, "dist"));

const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: [
    { in: "src/main.ts", out: "app" },
    { in: "src/styles/index.css", out: "app" },
  ],
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  banner: { js: "/*! Third-party licences are in licenses.txt. */" },
  metafile: true,
  logLevel: "warning",
});

const bundled = Object.keys(metafile.inputs).flatMap(
  (path) => path.match(/^node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
);
const notices = [...new Set(bundled)].sort().map((folder) => {
  const read = (name) => readFileSync(join(root, folder, name), "utf8");
  const { name, version } = JSON.parse(read("package.json"));
  return `${name} ${version}\n\n${read("LICENSE")}`;
});
writeFileSync(join(outdir, "licenses.txt"), notices.join(`\n${"-".repeat(78)}\n\n`));

// Last, because the daemon takes index.html as the sign of a whole bundle.
cpSync(join(root, "public"), outdir, { recursive: true });
