import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { z } from "zod";
import { configJsonSchema } from "../cli/src/setup/config-json-schema.ts";
import { parseConfig } from "../cli/src/setup/parse-config.ts";
import { spawnVigie } from "./support/command.ts";

const root = resolve(import.meta.dirname, "..");
const read = (path) => readFileSync(join(root, path), "utf8");
const filesIn = (folder) => readdirSync(join(root, folder), { recursive: true }).map((name) => join(folder, name));
const pages = ["README.md", "CONTRIBUTING.md", ...filesIn("docs").filter((name) => name.endsWith(".md"))];
const blocksOf = (page, language) =>
  [...read(page).matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, "gms"))].map(([, text]) => text);

describe("the manual", () => {
  test.each(pages.flatMap((page) => blocksOf(page, "yaml").map((text, index) => [page, index + 1, text])))(
    "%s: configuration %i loads, and fits the JSON Schema for editors",
    async (page, _, text) => {
      await expect(parseConfig(text, page)).resolves.toHaveProperty("timezone");
      expect(z.fromJSONSchema(configJsonSchema()).safeParse(parse(text)).error).toBeUndefined();
    },
  );

  test("names only commands and options that the program has", async () => {
    const used = new Map();
    for (const page of pages) {
      const spans = [
        ...read(page)
          .replace(/^```.*?^```/gms, "")
          .matchAll(/`([^`]+)`/g),
      ].map(([, text]) => text.replace(/\s+/g, " "));
      for (const line of [...blocksOf(page, "sh").flatMap((block) => block.split("\n")), ...spans]) {
        const [, command, rest] = /(?:^|(?:exec|-u) (?:-T )?\w+ )vigie ([a-z]+)([^#|>]*)/.exec(line) ?? [];
        if (command) used.set(command, [...(used.get(command) ?? []), ...(rest.match(/--[a-z-]+/g) ?? [])]);
      }
    }
    expect(used.size).toBeGreaterThan(15);
    for (const [command, options] of used) {
      const { stdout } = await spawnVigie([command, "--help"], { cwd: root }).ended;
      expect(stdout).toContain(`Usage: vigie ${command} `);
      expect([command, options.filter((option) => !stdout.includes(`${option} `))]).toEqual([command, []]);
    }
  });

  test("has no broken link", () => {
    const anchorsOf = (page) =>
      [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, "")
          .replaceAll(" ", "-"),
      );
    const broken = pages.flatMap((page) =>
      [
        ...read(page)
          .replace(/^```.*?^```|`[^`\n]*`/gms, "")
          .matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g),
      ].flatMap(([link, file, anchor]) => {
        const target = file ? join(dirname(page), file) : page;
        return existsSync(join(root, target)) && (!anchor || anchorsOf(target).includes(anchor))
          ? []
          : `${page}: ${link}`;
      }),
    );
    expect(broken).toEqual([]);
  });
});

describe("the source", () => {
  const workspaces = [
    "cli",
    ...["packages", "services"].flatMap((kind) => readdirSync(join(root, kind)).map((name) => `${kind}/${name}`)),
  ];
  const imports = workspaces.flatMap((workspace) =>
    filesIn(`${workspace}/src`)
      .filter((file) => /\.tsx?$/.test(file))
      .flatMap((file) =>
        [...read(file).matchAll(/(?:^import |^export .* from |^import .* from |^\} from |\bimport\()"([^"]+)"/gm)].map(
          ([, name]) => ({ workspace, file, name }),
        ),
      ),
  );

  test("imports a service only from the command, and another workspace only by its name", () => {
    const wrong = imports.filter(({ workspace, file, name }) => {
      if (name.startsWith("@vigie/"))
        return workspace !== "cli" && !workspaces.includes(`packages/${name.slice("@vigie/".length)}`);
      const target = relative(root, resolve(root, dirname(file), name));
      return name.startsWith(".") && !target.startsWith(`${workspace}/src/`) && target !== "package.json";
    });
    expect(wrong).toEqual([]);
  });

  test("uses exactly the dependencies that are listed, each with its reason in the manual", () => {
    const outside = imports
      .map(({ name }) => /^(?!node:|\.|@vigie\/)(?:@[^/]+\/)?[^/]+/.exec(name)?.[0])
      .filter(Boolean);
    const listed = Object.keys(JSON.parse(read("package.json")).dependencies);
    expect([...new Set(outside)].sort()).toEqual(listed.sort());
    expect(listed.filter((name) => !read("docs/architecture.md").includes(`\`${name}\``))).toEqual([]);
  });
});
