export type Env = Readonly<Record<string, string | undefined>>;

const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD|WEBHOOK|HEARTBEAT/i;
const URL_PASSWORD = /(\b[a-z][a-z0-9+.-]{1,15}:\/\/[^\s/:@"]*:)[^\s/"]+@/gi;
/** Shorter values, such as `1` or `true`, would blank out ordinary words. */
const MIN_SECRET_LENGTH = 8;

/** Returns a function that blanks the environment's secrets, and passwords in addresses, out of a text. */
export function redactor(env: Env): (text: string) => string {
  const secrets = Object.entries(env).flatMap(([name, value]) =>
    value && value.length >= MIN_SECRET_LENGTH && SECRET_NAME.test(name) ? [value] : [],
  );
  return (text) =>
    secrets.reduce((clean, secret) => clean.replaceAll(secret, "[secret]"), text).replace(URL_PASSWORD, "$1[secret]@");
}

/** Replaces each `${NAME}`. Settings that may hold a secret keep that form until they are used. */
export function expandEnv(text: string, env: Env): string {
  return text.replace(/\$\{(\w+)\}/g, (_, name: string) => {
    const value = env[name];
    if (!value) throw new Error(`${name} is not set; put it in the environment or in .env`);
    return value;
  });
}
