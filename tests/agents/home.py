"""A private home in which every agent uses the scripted model, with telemetry and update checks off."""

import json
import shlex

import tomlkit


def furnish(home, programs, model_url, namespace):
    """Write the settings, and a profile that gives a login bash the agents if it runs in `namespace`."""
    # In the profile and not the environment, because the daemon withholds CLAUDE_CODE_* from its terminals.
    exports = "".join(f"export {name}={value}\n" for name, value in _variables(model_url).items())
    in_sandbox = f'[ "$(readlink /proc/self/ns/net)" = {shlex.quote(namespace)} ]'
    files = {
        ".bash_profile": f"{exports}if {in_sandbox}; then PATH={shlex.quote(str(programs))}:$PATH; fi\n",
        ".gitconfig": "[user]\nname = Test\nemail = test@example.invalid\n",
        ".claude.json": json.dumps({"hasCompletedOnboarding": True, "theme": "dark"}),
        ".codex/config.toml": tomlkit.dumps(_codex(model_url)),
        ".gemini/settings.json": json.dumps(_GEMINI),
        ".config/opencode/opencode.json": json.dumps(_opencode(model_url)),
        ".aider/caches/model_prices_and_context_window.json": json.dumps(_AIDER_PRICES),
    }
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)


def _variables(url):
    return {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_AUTH_TOKEN": "mock",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": 1,
        "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": 1,
        "DISABLE_AUTOUPDATER": 1,
        "DISABLE_ERROR_REPORTING": 1,
        "DISABLE_TELEMETRY": 1,
        "MOCK_KEY": "mock",
        "GEMINI_API_KEY": "mock",
        "GEMINI_MODEL": "gemini-2.5-flash",
        "GOOGLE_GEMINI_BASE_URL": url,
        "OPENCODE_DISABLE_AUTOUPDATE": 1,
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": 1,
        "OPENCODE_DISABLE_LSP_DOWNLOAD": 1,
        "OPENCODE_DISABLE_MODELS_FETCH": 1,
        "npm_config_offline": "true",
        "AIDER_ANALYTICS": "false",
        "AIDER_CHECK_UPDATE": "false",
        "AIDER_EDIT_FORMAT": "diff",
        "AIDER_MAP_TOKENS": 0,
        "AIDER_MODEL": "openai/aider-mock",
        "AIDER_OPENAI_API_BASE": f"{url}/v1",
        "AIDER_OPENAI_API_KEY": "mock",
        "AIDER_SHOW_MODEL_WARNINGS": "false",
        "AIDER_SHOW_RELEASE_NOTES": "false",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    }


def _codex(url):
    provider = {"name": "mock", "base_url": f"{url}/v1", "env_key": "MOCK_KEY", "wire_api": "responses"}
    return {
        "model": "mock",
        "model_provider": "mock",
        "check_for_update_on_startup": False,
        "approval_policy": "on-request",
        "analytics": {"enabled": False},
        "feedback": {"enabled": False},
        "features": {"plugins": False, "apps": False},
        "model_providers": {"mock": provider},
    }


def _opencode(url):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "mock"},
        "models": {"mock": {"name": "mock"}},
    }
    return {
        "autoupdate": False,
        "share": "disabled",
        "model": "mock/mock",
        "enabled_providers": ["mock"],
        "permission": {"bash": "ask"},
        "provider": {"mock": provider},
    }


_GEMINI = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
}
# aider tries to download this table unless it has a fresh one.
_AIDER_PRICES = {
    "openai/aider-mock": {"max_input_tokens": 100_000, "litellm_provider": "openai", "mode": "chat"}
}
