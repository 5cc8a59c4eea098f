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

// The tab's icon with each count of the inbox. The page's policy allows no image that is drawn at run time.
for (const name of ["icon", "icon-dev"]) {
  const plain = readFileSync(join(root, "public", `${name}.svg`), "utf8");
  for (let count = 1; count <= 10; count++) {
    const badge = `<circle cx="42" cy="22" r="22" fill="#d92d20"/>
      <text x="42" y="35" text-anchor="middle" font-family="sans-serif" font-weight="700" font-size="36"
        fill="#fff">${count < 10 ? count : "+"}</text>`;
    writeFileSync(join(outdir, `${name}-${count}.svg`), plain.replace("</svg>", `${badge}</svg>`));
  }
}

// Last, because the daemon takes index.html as the sign of a whole bundle.
cpSync(join(root, "public"), outdir, { recursive: true });
