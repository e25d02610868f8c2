// What walls say, in English, French and German. Apostrophes are straight.

const anyOf = (...phrases: string[]) => new RegExp(phrases.join("|"), "i");
const wholly = (...phrases: string[]) => new RegExp(`^(?:${phrases.join("|")})[.!…\\s]*$`, "i");

export const CHALLENGE_TITLE = wholly(
  "just a moment|one moment,? please|un instant|einen moment|attention required|access denied|accès refusé",
  "(?:403 )?forbidden|request rejected|pardon our interruption|(?:human|bot) verification|security check",
  "robot challenge screen|vercel security checkpoint|ddos-guard|client challenge|are you a (?:robot|human)\\??|captcha",
  "(?:test|vérification|contrôle) de sécurité(?: / security check)?|sicherheits(?:über)?prüfung|zugriff verweigert",
  "your access to this site has been limited(?: by the site owner)?",
);
export const CHALLENGE_TEXT = anyOf(
  "checking (?:your browser|(?:if )?the site connection)|(?:verify|verifying|confirm|prove)(?: that)? you(?: are|'re) (?:a )?(?:human|not a (?:ro)?bot)",
  "making sure you're not a bot|enable javascript and cookies to continue|your request is being verified",
  "complete the security check|unusual traffic from your|incapsula incident|you have been blocked|requested url was rejected",
  "access to this (?:site|page) has been (?:limited|denied)|(?:ihr browser|ihre verbindung) wird (?:über|ge)prüft",
  "vérifi\\S+ (?:de votre navigateur|que vous (?:êtes (?:un )?humain|n'êtes pas un robot))|dass sie (?:ein mensch|kein roboter) sind",
);
const NOT_FOUND_PHRASE = [
  "(?:(?:the|this|that) )?(?:requested )?(?:page|file|url|post|event|site)(?: you (?:are|were|'re) looking for| you requested)? (?:was |is )?(?:not found|(?:can't|cannot|could not|couldn't) be found|(?:does not|doesn't|no longer) exists?|(?:isn't|is not|no longer) available)",
  "(?:we )?(?:can't|couldn't|could not|cannot) find (?:that|this|the) page.{0,30}",
  "(?:cette |la )?page(?: demandée| que vous (?:re)?cherchez)? (?:est )?(?:introuvable|non trouvée|inexistante|n'existe (?:pas|plus)|n'a pas été trouvée|ne peut (?:pas )?être trouvée)",
  "(?:diese |die )?(?:von ihnen )?(?:angeforderte |gesuchte |gewünschte |aufgerufene )?seite (?:wurde |konnte )?(?:leider )?(?:nicht gefunden(?: werden)?|existiert nicht(?: mehr)?)",
  "pagina non trovata|página no encontrada|página não encontrada|pagina niet gevonden|not found",
].join("|");
const ERROR_404 = "(?:(?:error|erreur|fehler|errore|http) )?404(?: error)?";
export const NOT_FOUND = wholly(
  `${ERROR_404}`,
  `(?:(?:oops|oups|ups|sorry|désolé)\\W{1,4})?(?:${ERROR_404}\\W{1,4})?(?:${NOT_FOUND_PHRASE})(?:\\W{1,4}404\\)?)?`,
);
export const CLOSED_TEXT = anyOf(
  "(?:account|site|website|hosting|domain|store) (?:has been |is |was )?(?:temporarily |currently )?(?:suspended|deactivated|disabled|expired|parked)",
  "(?:domain|website)(?: name)? (?:has expired|(?:is|may be) for sale)|buy this domain|website expired|domain isn't connected",
  "(?:site|compte|hébergement|domaine) (?:web )?(?:a été |est )?(?:suspendu|désactivé|expiré|à vendre|en vente)",
  "(?:domain|webseite|website|account) (?:wurde |ist )?(?:gesperrt|deaktiviert|geparkt|steht zum verkauf)",
  "welcome to nginx|apache2? \\w+ default page|default web ?site page|future home of something|hier entsteht eine neue",
  "^\\s*it works!\\s*$",
);
export const DOWN_TEXT = anyOf(
  "error establishing a database connection|critical error on (?:this|your) website|(?:fatal|parse) error ?: |bandwidth limit exceeded",
  "erreur (?:lors )?de (?:la )?connexion à la base de données|erreur critique sur (?:ce|votre) site",
  "unavailable for scheduled maintenance|(?:down for|under(?:going)?) maintenance|maintenance mode|service (?:temporarily )?unavailable",
  "site (?:web )?(?:est )?(?:actuellement )?en (?:cours de )?(?:maintenance|construction)|(?:site|website) (?:is )?under construction|wartungsmodus|wartungsarbeiten",
);
export const CONSENT_TITLE = anyOf(
  "^before you continue|^avant (?:de continuer|d'accéder)|^bevor sie (?:zu|fortfahren)",
);
export const CONSENT_WORDS =
  /cookie|consent|privacy|personal data|confidentialité|données personnelles|datenschutz|einwillig|accept|akzept|refus|reject|ablehn|preferences/i;
export const NEEDS_SCRIPTS = anyOf(
  "(?:enable|turn on|activate|requires?|needs?|without|active[rz]|nécessite|aktivieren sie) (?:le )?javascript",
  "javascript (?:is |est |ist )?(?:required|disabled|must be|requis|désactivé|aktivieren|deaktiviert|enabled)",
);
export const LOADING =
  /^\W*(?:loading|chargement|wird geladen|lädt|laden|please wait|veuillez patienter|redirecting)\b.{0,30}$/im;
/** A template that a script has yet to fill. */
export const PLACEHOLDER = /\{\{ ?[a-z][\w.]{0,40} ?\}\}/i;
export const NOTHING_IS_ON =
  /\b(?:no (?:upcoming )?events?|nothing (?:is )?(?:planned|scheduled|on|yet)|aucune? (?:év|soirée|date|cours|stage|concert)|pas d(?:'év|e (?:soirée|date|cours|stage))|rien (?:de|n'est|à)|keine (?:veranst|termin)|nessun event|no hay event)/i;

export const CONSENT_BUTTON = /^(?:i |tout |alle |j')?(?:accept|agree|allow|akzept|zustimm)/im;
