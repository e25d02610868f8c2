import { compte, frenchAlerts } from "./fr-alerts.ts";
import type { Wording } from "./wording.ts";

const CHANGES = { cancelled: "annulé", postponed: "reporté", moved: "déplacé", gone: "ne figure plus sur sa page" };

export const french: Wording = {
  tag: "fr",
  alerts: frenchAlerts,
  recoveries: {
    model_unavailable: "Un modèle répond de nouveau",
    answers_unusable: "Les réponses sont de nouveau utilisables",
    fetch_failing: "Les pages sont de nouveau téléchargées",
    run_incomplete: "Chaque page a de nouveau un résultat",
    nothing_read: "Des pages sont de nouveau lues",
    run_missing: "Plus aucun passage n’est en retard",
    provider_down: "Plus aucun fournisseur n’est en panne",
    source_stuck: "Plus aucune source n’est bloquée",
    nothing_found: "Des fiches sont de nouveau trouvées",
    budget: "Les dépenses sont repassées sous 75 % du budget",
    config_invalid: "La configuration est de nouveau valide",
    infrastructure_down: "Le bus et la base de données répondent",
  },
  tones: { critical: "Critique", warning: "Avertissement", resolved: "Résolu", info: "Pour information" },
  reminder: "Rappel",
  colon: " : ",
  stepsHeading: "Que faire",
  since: (time) => `depuis le ${time}`,
  lasted: (from, to) => `L’alerte, déclenchée le ${from}, a pris fin le ${to}.`,
  pages: (count) => compte(count, "page"),
  andMore: (count) => `et ${compte(count, "autre")}`,
  run({ runId, pages, records }) {
    const counts = [
      compte(pages.read, "lue"),
      compte(pages.skipped, "inchangée"),
      `${pages.failed} en échec`,
      compte(pages.unread, "non-lue").replace("-", " "),
      compte(pages.unreachable, "inaccessible"),
      compte(pages.lost, "perdue"),
    ].filter((count) => !count.startsWith("0"));
    const saved = `${compte(records.created, "nouvelle fiche")}, ${compte(records.updated, "révisée")}`;
    return `Passage ${runId} : ${[compte(pages.total, "page"), ...counts].join(", ")} ; ${saved}.`;
  },
  links: { run: "Voir ce passage", home: "Ouvrir Vigie", review: "Les relire" },
  notices: (count) => ({
    title: `${compte(count, "événement publié")} ${count > 1 ? "ont" : "a"} changé`,
    text: "La source ne dit plus ce qui avait été publié, et la date approche.",
    steps: ["Comparez avec la page. Un changement à relire n’est pas encore public : voyez `vigie records`."],
  }),
  change: (change, movedTo) => (movedTo ? `${CHANGES[change]} au ${movedTo}` : CHANGES[change]),
  digest: (count) => ({
    title: `${compte(count, "fiche")} en attente de relecture`,
    text: "Les plus proches viennent en premier.",
    steps: [],
  }),
  flagged: "à vérifier",
  test: {
    title: "Alerte de test",
    text: "Tout va bien. Les vraies alertes vous parviendront comme celle-ci.",
    steps: [],
  },
};
