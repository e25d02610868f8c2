export const BOT_WALL =
  "a bot challenge stands in place of the page; ask the site's owner to let Vigie in, or use the site's calendar or feed";

/** What the common bot filters put in their challenge pages, and not in the pages that they let through. */
export const CHALLENGE_CODE =
  /cf-browser-verification|_cf_chl_opt|cf_chl_(?:jschl|captcha)|chk_(?:jschl|captcha)|\/sgcaptcha\/|_Incapsula_Resource\?(?:CWUDNSAI|SWUDNSAI|xinfo)|Incapsula incident ID|captcha-delivery\.com|px-captcha|anubis_challenge|sucuri_cloudproxy_js|gokuProps|ddos-guard\/js-challenge|slowAES\.decrypt/i;
