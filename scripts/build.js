// Bundles the workspaces into one folder. Third-party packages stay outside it, listed in package.json.
import { existsSync } from "node:fs";
import { copyFile, mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const outdir = resolve(process.argv[2] ?? join(root, "dist"));
const { dependencies } = JSON.parse(await readFile(join(root, "package.json"), "utf8"));

/** `import text from "./file?raw"`, as in Vitest. */
const rawImports = {
  name: "raw",
  setup(bundler) {
    bundler.onResolve({ filter: /\?raw$/ }, ({ path, resolveDir }) => ({
      path: join(resolveDir, path.replace("?raw", "")),
      namespace: "raw",
    }));
    bundler.onLoad({ filter: /./, namespace: "raw" }, async ({ path }) => ({
      contents: await readFile(path),
      loader: "text",
    }));
  },
};

/** Leaves third-party packages outside, and drops the import of one that nothing in the bundle uses. */
const thirdParty = {
  name: "third party",
  setup(bundler) {
    const filter = new RegExp(`^(?:${Object.keys(dependencies).join("|")})(?:/|$)`);
    bundler.onResolve({ filter }, () => ({ external: true, sideEffects: false }));
  },
};

const options = {
  absWorkingDir: root,
  outdir,
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  plugins: [rawImports, thirdParty],
  loader: { ".jpg": "base64" },
  logLevel: "warning",
};

await rm(outdir, { recursive: true, force: true });
await build({ ...options, entryPoints: { vigie: "cli/src/main.ts" }, splitting: true });
// Apart, since chunks shared with the command would have each thread load the store, the log and the schemas.
await build({
  ...options,
  entryPoints: {
    "html-thread": "services/fetcher/src/html/html-thread.ts",
    "pdf-process": "services/fetcher/src/formats/pdf-process.ts",
  },
});

// Creating a database takes PGlite seconds and twice its usual memory, so it is done here, not at a user's first start.
const emptyStore = join(root, `node_modules/.cache/empty-store-${dependencies["@electric-sql/pglite"]}.tar.gz`);
if (!existsSync(emptyStore)) {
  const pglite = await (await import("@electric-sql/pglite")).PGlite.create();
  await pglite.exec("checkpoint");
  const archive = await pglite.dumpDataDir("gzip");
  await pglite.close();
  await mkdir(dirname(emptyStore), { recursive: true });
  await writeFile(`${emptyStore}.${process.pid}`, Buffer.from(await archive.arrayBuffer()));
  await rename(`${emptyStore}.${process.pid}`, emptyStore);
}
await copyFile(emptyStore, join(outdir, "empty-store.tar.gz"));
