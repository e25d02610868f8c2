export const PRESET_NAMES = [
  "anthropic",
  "openai",
  "gemini",
  "deepseek",
  "mistral",
  "groq",
  "openrouter",
  "ollama",
  "llama.cpp",
] as const;
export type PresetName = (typeof PRESET_NAMES)[number];

/** What a vendor's name stands for. A provider's own settings win over each of these. */
export interface Preset {
  api: "anthropic" | "openai";
  baseUrl: string;
  /** Absent for a server on the user's own machine, which needs no key and costs nothing. */
  apiKeyEnv?: string;
  /** Absent where there is no obvious choice, and the user must name one. */
  model?: string;
  images?: boolean;
  structuredOutput?: "json_object";
  maxOutputTokens?: number;
  concurrency?: number;
  timeoutSeconds?: number;
}

const ownMachine = { api: "openai", images: false, concurrency: 1, timeoutSeconds: 600 } as const;

export const PRESETS: Record<PresetName, Preset> = {
  anthropic: {
    api: "anthropic",
    baseUrl: "https://api.anthropic.com",
    apiKeyEnv: "ANTHROPIC_API_KEY",
    model: "claude-sonnet-5-6",
  },
  openai: { api: "openai", baseUrl: "https://api.openai.com/v1", apiKeyEnv: "OPENAI_API_KEY", model: "gpt-6-luna" },
  gemini: {
    api: "openai",
    baseUrl: "https://generativelanguage.googleapis.com/v1beta/openai",
    apiKeyEnv: "GEMINI_API_KEY",
    model: "gemini-3.5-flash-lite",
  },
  deepseek: {
    api: "openai",
    baseUrl: "https://api.deepseek.com",
    apiKeyEnv: "DEEPSEEK_API_KEY",
    model: "deepseek-flash",
    structuredOutput: "json_object",
  },
  mistral: {
    api: "openai",
    baseUrl: "https://api.mistral.ai/v1",
    apiKeyEnv: "MISTRAL_API_KEY",
    model: "mistral-small-latest",
  },
  groq: {
    api: "openai",
    baseUrl: "https://api.groq.com/openai/v1",
    apiKeyEnv: "GROQ_API_KEY",
    // Only some of its models take images or a schema, and the cap counts towards its tokens a minute.
    images: false,
    structuredOutput: "json_object",
    maxOutputTokens: 4096,
  },
  openrouter: { api: "openai", baseUrl: "https://openrouter.ai/api/v1", apiKeyEnv: "OPENROUTER_API_KEY" },
  ollama: { ...ownMachine, baseUrl: "http://127.0.0.1:11434/v1" },
  // The server answers with the model that it has loaded, whatever the name.
  "llama.cpp": { ...ownMachine, baseUrl: "http://127.0.0.1:8080/v1", model: "llama.cpp" },
};

/** The vendor whose own host an address is on. */
export function vendorAt(baseUrl: string): PresetName | undefined {
  if (!URL.canParse(baseUrl)) return undefined;
  const { hostname } = new URL(baseUrl);
  return PRESET_NAMES.find((name) => PRESETS[name].apiKeyEnv && new URL(PRESETS[name].baseUrl).hostname === hostname);
}
