import { readdir } from "node:fs/promises";
import { join, parse, sep } from "node:path";
import { type Config, groupBy, UsageError } from "@vigie/contracts";
import { describeError } from "@vigie/runtime";
import { readTextFile } from "../../setup/text-file.ts";
import { type Labels, parseLabels } from "./labels.ts";

export interface LabelledPage extends Labels {
  /** Within the folder, with forward slashes. */
  file: string;
}

export interface Folder {
  path: string;
  files: string[];
  pages: LabelledPage[];
  /** Pages with no expected records beside them. An image alone may be another page's poster, and is not listed. */
  unlabelled: string[];
}

const LABELS = /\.expected\.(?:ya?ml|json)$/i;
const DOCUMENT = /\.(?:html?|txt|pdf)$/i;
const IMAGE = /\.(?:jpe?g|png|webp|gif|avif|tiff?)$/i;
/** Such as the `._name` files that macOS leaves in archives. */
const HIDDEN = /(?:^|\/)\./;

/** Reads every file of labels, so that a mistake in one stops the command before anything is paid for. */
export async function loadFolder(path: string, config: Config): Promise<Folder> {
  const names = await readdir(path, { recursive: true }).catch((error: unknown) => {
    throw new UsageError(`${path} is not a folder that can be read: ${describeError(error)}`);
  });
  const files = names.map((name) => name.replaceAll(sep, "/")).filter((file) => !HIDDEN.test(file));
  const byStem = groupBy(files.sort(), (file) => file.slice(0, file.length - parse(file).ext.length));

  const pages = new Map<string, LabelledPage>();
  for (const name of files.filter((file) => LABELS.test(file))) {
    const [labelPath, stem] = [join(path, name), name.replace(LABELS, "")];
    const beside = byStem.get(stem) ?? [];
    const kind = beside.some((file) => DOCUMENT.test(file)) ? DOCUMENT : IMAGE;
    const [file, rival] = beside.filter((file) => kind.test(file));
    if (!file) throw new UsageError(`${labelPath} has no page beside it; add ${stem}.html, .txt, .pdf or an image.`);
    if (rival) throw new UsageError(`${labelPath} could be for ${file} or for ${rival}; rename one.`);
    if (pages.has(file)) throw new UsageError(`${join(path, file)} has two files of expected records; keep one.`);
    pages.set(file, { file, ...(await parseLabels(await readTextFile(labelPath), labelPath, file, config)) });
  }
  if (pages.size === 0)
    throw new UsageError(`${path} holds no expected records. Beside each NAME.html, write NAME.expected.yaml.`);
  const unlabelled = files.filter((file) => DOCUMENT.test(file) && !pages.has(file));
  return { path, files, pages: [...pages.values()], unlabelled };
}
