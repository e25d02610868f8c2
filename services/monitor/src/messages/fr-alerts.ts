import type { ProviderTrouble } from "../judge/finding.ts";
import type { AlertWording } from "./wording.ts";

/** French keeps the singular for zero, and adjectives agree: `compte(2, "page lue")` is "2 pages lues". */
export function compte(count: number, words: string): string {
  return `${count} ${count > 1 ? words.replace(/\S+/g, "$&s") : words}`;
}

const CHECKS: Partial<Record<ProviderTrouble["result"], (provider: string) => string>> = {
  auth: (provider) => `Vérifiez la clé d’API de ${provider} : elle a été refusée.`,
  misconfigured: (provider) => `Vérifiez le nom du modèle et l’adresse de ${provider}.`,
  passed_over: (provider) => `Ajoutez un fournisseur capable de ce travail : ${provider} a été écarté.`,
  transient: (provider) => `Vérifiez que ${provider} fonctionne et que cette machine peut le joindre.`,
};

const checks = (troubles: ProviderTrouble[]) => troubles.flatMap((one) => CHECKS[one.result]?.(one.provider) ?? []);
const DOCTOR = "Lancez `vigie doctor`, qui fait lire une petite page à chaque fournisseur.";

export const frenchAlerts: AlertWording = {
  model_unavailable: ({ runId, read, sent, byBudget, providers: [main, ...fallbacks], troubles }) => ({
    title: `Modèle indisponible : ${compte(read, "page lue")} sur ${sent}`,
    text:
      `Un modèle a lu ${compte(read, "page")} sur ${compte(sent, "envoyée")}. Pour les pages non lues, ` +
      `${byBudget ? "le budget du mois a interdit l’appel" : "aucun fournisseur n’a répondu"} : ` +
      "leurs nouveautés manquent. Les fiches existantes sont intactes.",
    steps: [
      ...(byBudget
        ? ["Vérifiez d’abord le budget : augmentez `budget.monthlyUsd`, ou attendez le mois prochain."]
        : main === undefined
          ? ["Vérifiez `providers` dans la configuration, et la clé d’API de chacun."]
          : [
              `Vérifiez d’abord le crédit et le plafond de dépenses du fournisseur principal, ${main}.`,
              fallbacks.length > 0
                ? `Vérifiez ensuite les quotas des fournisseurs de secours : ${fallbacks.join(", ")}.`
                : "Aucun fournisseur de secours n’a pu prendre le relais. Ajoutez-en un sous `providers`.",
            ]),
      ...checks(troubles),
      `Terminez ce passage avec \`vigie replay ${runId} --only unread\`. Le prochain lira aussi ce qui a été manqué.`,
    ],
  }),
  answers_unusable: ({ runId, failed, sent }) => ({
    title: `Réponses inutilisables : ${failed} pages en échec sur ${sent}`,
    text: `Sur ${sent} pages envoyées à un modèle, ${failed} ont été refusées ou ont donné une réponse impossible à exploiter ou à enregistrer.`,
    steps: [
      "Cherchez ce qui a changé récemment : le modèle, les instructions de la tâche ou son schéma.",
      DOCTOR,
      `Terminez ce passage avec \`vigie replay ${runId} --only failed\`.`,
    ],
  }),
  fetch_failing: ({ pages, totalPages, sources, totalSources }) => ({
    title: `Téléchargement en échec : ${compte(pages, "page inaccessible")} sur ${totalPages}`,
    text: `Sources dont aucune page n’a pu être téléchargée : ${sources} sur ${totalSources}. Leurs fiches sont conservées telles quelles.`,
    steps: [
      "Si beaucoup de sites échouent à la fois, vérifiez d’abord cette machine : réseau, DNS, adresse bloquée.",
      "Lancez `vigie probe URL` sur l’un d’eux pour voir ce que Vigie reçoit.",
    ],
  }),
  run_incomplete: ({ runId, lost, total, started, replayable }) =>
    started
      ? {
          title: `Passage incomplet : ${compte(lost, "page perdue")} sur ${total}`,
          text: `Le passage s’est interrompu sans résultat pour ${compte(lost, "page")}. Un processus s’est arrêté, ou ne joint plus le bus.`,
          steps: [
            "Vérifiez que les services `fetcher` et `extractor` tournent, et lisez la fin de leurs journaux.",
            replayable
              ? `Terminez ce passage avec \`vigie replay ${runId} --only lost\`.`
              : "Lancez un nouveau passage avec `vigie run`. Les pages déjà lues ne sont pas repayées.",
          ],
        }
      : {
          title: "Passage incomplet : le service fetcher n’a jamais répondu",
          text: "Un passage a été demandé, mais n’a jamais commencé. Aucune page n’a été téléchargée.",
          steps: ["Vérifiez que le service `fetcher` tourne avec le même `NATS_URL`, et lisez la fin de son journal."],
        },
  nothing_read: ({ total, planned }) => ({
    title: `Rien n’a été lu : ${planned ? `0 page sur ${total}` : "le passage n’a pas pu commencer"}`,
    text:
      total > 0 ? "Aucune page n’a été lue, ni reconnue comme inchangée." : "Ce passage n’avait aucune page à lire.",
    steps: [
      total > 0 || !planned ? "Corrigez la cause indiquée ci-dessus." : "Vérifiez que `sources` mène à du contenu.",
      "Lancez un nouveau passage avec `vigie run`.",
    ],
  }),
  run_missing: ({ dueAt, lastRunAt }, { time }) => ({
    title: "Passage manqué : rien n’a démarré à l’heure prévue",
    text:
      `Un passage complet était attendu le ${time(dueAt)}, et aucun n’a commencé. ` +
      (lastRunAt ? `Le dernier date du ${time(lastRunAt)}.` : "Il n’y en a encore jamais eu."),
    steps: [
      "Vérifiez que le service `fetcher` tourne ou, si les passages sont lancés de l’extérieur, la tâche cron.",
      "Lancez-en un maintenant avec `vigie run`.",
    ],
  }),
  provider_down: ({ providers, troubles }) => ({
    title: `Fournisseur en panne : ${providers.join(", ")}`,
    text: "Un fournisseur de secours a assuré le passage. S’il tombe à son tour, plus rien ne sera lu.",
    steps: [`Vérifiez le crédit et le quota de ${providers.join(", ")}.`, ...checks(troubles), DOCTOR],
  }),
  source_stuck: ({ pages, runs, since }, { time }) => ({
    title: `Source bloquée : ${compte(pages, "page")} sans lecture, ${pages > 1 ? "jusqu’à " : ""}${runs} passages de suite`,
    text: `Le premier de ces échecs date du ${time(since)}. Les fiches antérieures sont conservées, et peut-être périmées.`,
    steps: [
      "Lancez `vigie probe URL` pour voir ce que Vigie reçoit.",
      "Si la page a déménagé ou fermé, modifiez ou retirez son entrée sous `sources`.",
    ],
  }),
  nothing_found: ({ sources, barrenDays }) => ({
    title: barrenDays ? `Rien trouvé depuis ${barrenDays} jours` : `Rien trouvé dans ${sources} sources`,
    text: barrenDays
      ? `Des pages changent depuis ${barrenDays} jours, sans qu’aucune fiche soit créée ni révisée.`
      : `${sources} sources ont été lues, et aucune n’a de fiche en cours.`,
    steps: [
      "Ouvrez une source qui devrait en avoir, et comparez avec `vigie run --dry-run --force --source KEY`.",
      "S’il manque des fiches, cherchez un `gate`, un `select` ou des instructions trop restrictifs.",
      DOCTOR,
    ],
  }),
  budget: ({ spentUsd, monthlyUsd, stoppedPages }, { usd }) => ({
    title: `Budget : ${usd(spentUsd)} dépensés ce mois-ci sur ${usd(monthlyUsd)}`,
    text:
      stoppedPages > 0
        ? `Le solde n’a pas suffi pour ${compte(stoppedPages, "page")}.`
        : `Soit ${Math.floor((100 * spentUsd) / monthlyUsd)} %. Une fois le budget épuisé, plus rien n’est lu jusqu’au mois suivant.`,
    steps: [
      "Lancez `vigie costs` pour voir où va l’argent.",
      "Augmentez `budget.monthlyUsd` si ces dépenses sont justifiées.",
    ],
  }),
  config_invalid: () => ({
    title: "La configuration contient une erreur",
    text: "La dernière modification n’a pas été appliquée. Vigie garde la dernière configuration valide, mais ne redémarrerait pas.",
    steps: ["Corrigez le fichier. Il est relu sans redémarrage."],
  }),
  infrastructure_down: ({ parts, since }, { time }) => ({
    title:
      parts.length > 1
        ? "Le bus et la base de données sont en panne"
        : `${parts[0] === "bus" ? "Le bus" : "La base de données"} est en panne`,
    text: `Aucune réponse depuis le ${time(since)}. Aucune page ne peut être lue d’ici au retour.`,
    steps: [
      `Vérifiez ${parts.map((part) => (part === "bus" ? "NATS" : "la base de données")).join(" et ")} : le processus, son journal et l’espace disque.`,
      "Les services se reconnectent seuls et reprennent où ils en étaient.",
    ],
  }),
};
