"""The table of well-known credential formats."""

from typing import NamedTuple

from forereview.secret_scan.candidate import GENERIC, PROVIDER


class TokenFormat(NamedTuple):
    """The regex `prefix` + `body` matches a credential; if it has a group, the group is the secret part.

    Every prefix is compiled on every run, so it must be short, yet rare in ordinary code.
    If two formats match the same text, the first in `TOKEN_FORMATS` takes precedence.
    """

    kind: str
    prefix: str
    body: str
    starts_word: bool = True


class KeyPair(NamedTuple):
    """A secret without a prefix, which is recognised by the identifier that is issued with it."""

    kind: str
    identifier: str
    secret: str
    level: int


GOOGLE_API_KEY = "Google API key"
JWT = "JSON Web Token"
ENCODED_PRIVATE_KEY = "Base64-encoded private key"

ALNUM = "[A-Za-z0-9]"
HEX = "[0-9a-f]"
BASE64 = "[A-Za-z0-9+/]"
URLSAFE = r"[\w-]"

TOKEN_FORMATS = (
    # Source hosts and build services
    TokenFormat("GitHub token", "gh[pousr]_", ALNUM + "{36,}"),
    TokenFormat("GitHub fine-grained token", "github_pat_", r"\w{70,}"),
    TokenFormat("GitLab token", "gl(?:pat|dt|rt|ptt|ft|cbt|oas|soat|imt|agent)-", r"[\w-]{20,}(?:\.\w+)*"),
    TokenFormat("GitLab runner registration token", "GR1348941", URLSAFE + "{20,}"),
    TokenFormat("Bitbucket app password", "ATBB", ALNUM + "{24}[0-9A-Fa-f]{8}"),
    TokenFormat("Atlassian API token", "AT[AC]TT3", r"[\w=-]{100,}"),
    TokenFormat("CircleCI token", "CCIP(?:AT|RJ)_", ALNUM + "{20,24}_" + HEX + "{40}"),
    TokenFormat("Buildkite token", "bkua_", HEX + "{40}"),
    TokenFormat("Sourcegraph token", "sgp_", "(?:[0-9a-f]{16}_|local_)?" + HEX + "{40}"),
    TokenFormat("SonarQube token", "sq[upa]_", HEX + "{40}"),
    # Package registries
    TokenFormat("npm token", "npm_", ALNUM + "{36}"),
    TokenFormat("PyPI token", "pypi-AgE", URLSAFE + "{50,}"),
    TokenFormat("RubyGems API key", "rubygems_", HEX + "{48}"),
    TokenFormat("NuGet API key", "oy2", "[a-z0-9]{43}"),
    TokenFormat("Clojars token", "CLOJARS_", HEX + "{60}"),
    TokenFormat("Docker Hub token", "dckr_[po]at_", URLSAFE + "{27,}"),
    TokenFormat("Artifactory API key", "AKCp", ALNUM + "{69}"),
    # Clouds and infrastructure
    TokenFormat("AWS access key ID", "A[KS]IA", "[A-Z0-9]{16}"),
    TokenFormat("Amazon Bedrock API key", "ABSKQmVk", BASE64 + "{100,}=*"),
    TokenFormat(GOOGLE_API_KEY, "AIza", URLSAFE + "{35}"),
    TokenFormat("Google OAuth client secret", "GOCSPX-", URLSAFE + "{28}"),
    TokenFormat("Google OAuth access token", r"ya29\.", r"(?:c\.)?[\w-]{50,}"),
    TokenFormat("Azure storage key", "AccountKey=", f"({BASE64}{{86}}==)"),
    TokenFormat("Azure shared access key", "SharedAccessKey=", f"({BASE64}{{43}}=)"),
    TokenFormat("Alibaba Cloud access key ID", "LTAI", ALNUM + "{20}"),
    TokenFormat("DigitalOcean token", "do[por]_v1_", HEX + "{64}"),
    TokenFormat("Heroku API key", "HRKU-", URLSAFE + "{36,}"),
    TokenFormat("Fly.io token", "fm2_", BASE64 + "{100,}=*"),
    TokenFormat("Netlify token", "nfp_", ALNUM + "{36}"),
    TokenFormat("Tailscale key", "tskey-", f"[a-z]+-{ALNUM}{{8,}}-{ALNUM}{{20,}}"),
    TokenFormat("Vault token", r"hv[sbr]\.", URLSAFE + "{24,}"),
    TokenFormat("Pulumi token", "pul-", HEX + "{40}"),
    TokenFormat("Doppler token", r"dp\.(?:pt|st|sa|ct)\.", rf"(?:[\w-]{{2,35}}\.)?{ALNUM}{{40,44}}"),
    TokenFormat("1Password service account token", "ops_eyJ", r"[\w+/-]{100,}=*"),
    TokenFormat("age secret key", "AGE-SECRET-KEY-1", "[A-Z0-9]{58}"),
    # Data stores
    TokenFormat("Databricks token", "dapi", HEX + r"{32}(?:-\d)?"),
    TokenFormat("PlanetScale credential", "pscale_", r"(?:tkn|pw|oauth)_[\w-]{32,}"),
    TokenFormat("Supabase access token", "sbp_", HEX + "{40}"),
    TokenFormat("Supabase secret key", "sb_secret_", URLSAFE + "{30,}"),
    TokenFormat("Pinecone API key", "pcsk_", f"{ALNUM}{{5,7}}_{ALNUM}{{50,}}"),
    # Model providers
    TokenFormat("Anthropic API key", "sk-ant-", r"[a-z]+\d\d-[\w-]{32,}"),
    TokenFormat("OpenRouter API key", "sk-or-v1-", HEX + "{64}"),
    TokenFormat("OpenAI API key", "sk-(?:proj|svcacct|admin)-", URLSAFE + "{40,}"),
    TokenFormat("OpenAI legacy API key", "sk-" + ALNUM * 4, ALNUM + "{44}"),
    TokenFormat("Hugging Face token", "hf_", ALNUM + "{34}"),
    TokenFormat("Groq API key", "gsk_", ALNUM + "{52}"),
    TokenFormat("xAI API key", "xai-", ALNUM + "{80}"),
    TokenFormat("Perplexity API key", "pplx-", ALNUM + "{48}"),
    TokenFormat("Replicate token", "r8_", ALNUM + "{37}"),
    TokenFormat("NVIDIA API key", "nvapi-", URLSAFE + "{60,}"),
    TokenFormat("LangSmith API key", "lsv2_", f"(?:pt|sk)_{HEX}{{32}}_{HEX}{{10}}"),
    # Messaging
    TokenFormat("Slack token", "xox[abeprs]-", r"\d+-[A-Za-z0-9-]{20,}"),
    TokenFormat("Slack app token", "xapp-", rf"\d-[A-Z0-9]+-\d+-{ALNUM}{{32,}}"),
    TokenFormat("Slack webhook", r"hooks\.slack\.com/", rf"services/T\w+/B\w+/({ALNUM}{{24,}})"),
    TokenFormat("Discord webhook", r"\.com/api/webhooks/", r"\d{17,20}/([\w-]{60,})", starts_word=False),
    TokenFormat("Telegram bot token", r"\d{4}:AA", r"([\w-]{33})", starts_word=False),
    TokenFormat("Twilio API key", "SK" + HEX * 2, HEX + "{30}"),
    TokenFormat("SendGrid API key", r"SG\.", r"[\w-]{22}\.[\w-]{43}"),
    TokenFormat("Mailgun API key", "key-" + HEX * 3, HEX + "{29}"),
    TokenFormat("Brevo API key", "xkeysib-", f"{HEX}{{64}}-{ALNUM}{{16}}"),
    # Payments
    TokenFormat("Stripe secret key", "[sr]k_(?:live|test)_", ALNUM + "{24,}"),
    TokenFormat("Stripe webhook secret", "whsec_", BASE64 + "{32,}=*"),
    TokenFormat("Square credential", "sq0(?:atp|csp)-", URLSAFE + "{22,}"),
    TokenFormat("Shopify token", "shp(?:at|ca|pa|ss)_", "[0-9A-Fa-f]{32}"),
    TokenFormat(
        "Braintree access token", r"\$production\$", rf"[a-z0-9]{{16}}\$({HEX}{{32}})", starts_word=False
    ),
    # Monitoring and work tools
    TokenFormat("Grafana service account token", "glsa_", f"{ALNUM}{{32}}_{HEX}{{8}}"),
    TokenFormat("Grafana Cloud token", "glc_eyJ", BASE64 + "{32,}=*"),
    TokenFormat("New Relic API key", "NRAK-", "[A-Z0-9]{27}"),
    TokenFormat("Sentry token", "sntry[su]_", r"[\w+/=]{64,}"),
    TokenFormat("Dynatrace token", r"dt0c01\.", r"[A-Z0-9]{24}\.[A-Z0-9]{64}"),
    TokenFormat("Postman API key", "PMAK-", f"{HEX}{{24}}-{HEX}{{34}}"),
    TokenFormat("Linear API key", "lin_api_", ALNUM + "{40}"),
    TokenFormat("Notion token", r"ntn_\d", rf"\d{{10}}{ALNUM}{{35}}"),
    TokenFormat("Figma token", "figd_", URLSAFE + "{40,}"),
    TokenFormat("Mapbox secret token", r"sk\.eyJ", r"[\w-]{20,}\.[\w-]{20,}"),
    # Standards
    TokenFormat(JWT, "eyJ", r"[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}"),
    TokenFormat(
        ENCODED_PRIVATE_KEY,
        "LS0tLS1CRUdJTiB",
        f"(?:QUklWQVRF|SU0EgUFJJ|FQyBQUklW|PUEVOU1NI){BASE64}{{100,}}=*",
    ),
)

KEY_PAIRS = (
    KeyPair("AWS secret access key", "A[KS]IA[A-Z0-9]{16}", BASE64 + "{40}", PROVIDER),
    KeyPair("Alibaba Cloud access key secret", "LTAI" + ALNUM + "{20}", ALNUM + "{30}", PROVIDER),
    KeyPair("Twilio auth token", "AC" + HEX + "{32}", HEX + "{32}", GENERIC),
)
