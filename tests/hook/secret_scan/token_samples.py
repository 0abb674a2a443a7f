"""One fake credential of each format, written from its shape and not from its pattern."""

import base64
import re
import string

from tests.support.tokens import ALNUM, generate_characters, generate_private_key

_ALPHABETS = {
    "a": ALNUM,
    "b": ALNUM + "+/",
    "d": string.digits,
    "h": "0123456789abcdef",
    "l": string.ascii_lowercase + string.digits,
    "u": string.ascii_uppercase + string.digits,
    "w": ALNUM + "_-",
}

# "<a36>" is 36 characters of alphabet "a". Where only a part is secret, "|" precedes it.
SHAPES = {
    "GitHub token": "ghp_<a36>",
    "GitHub fine-grained token": "github_pat_<a22>_<a59>",
    "GitLab token": "glpat-<w20>",
    "GitLab runner registration token": "GR1348941<w20>",
    "Bitbucket app password": "ATBB<a24><h8>",
    "Atlassian API token": "ATATT3<w177>=<u8>",
    "CircleCI token": "CCIPAT_<a22>_<h40>",
    "Buildkite token": "bkua_<h40>",
    "Sourcegraph token": "sgp_<h16>_<h40>",
    "SonarQube token": "squ_<h40>",
    "npm token": "npm_<a36>",
    "PyPI token": "pypi-AgE<w150>",
    "RubyGems API key": "rubygems_<h48>",
    "NuGet API key": "oy2<l43>",
    "Clojars token": "CLOJARS_<h60>",
    "Docker Hub token": "dckr_pat_<w27>",
    "Artifactory API key": "AKCp<a69>",
    "AWS access key ID": "AKIA<u16>",
    "Amazon Bedrock API key": "ABSKQmVk<b123>=",
    "Google API key": "AIza<w35>",
    "Google OAuth client secret": "GOCSPX-<w28>",
    "Google OAuth access token": "ya29.<w160>",
    "Azure storage key": "AccountKey=|<b86>==",
    "Azure shared access key": "SharedAccessKey=|<b43>=",
    "Alibaba Cloud access key ID": "LTAI<a20>",
    "DigitalOcean token": "dop_v1_<h64>",
    "Heroku API key": "HRKU-<w60>",
    "Fly.io token": "fm2_<b200>",
    "Netlify token": "nfp_<a36>",
    "Tailscale key": "tskey-auth-<a12>-<a32>",
    "Vault token": "hvs.<w90>",
    "Pulumi token": "pul-<h40>",
    "Doppler token": "dp.st.dev.<a43>",
    "1Password service account token": "ops_eyJ<a250>",
    "age secret key": "AGE-SECRET-KEY-1<u58>",
    "Databricks token": "dapi<h32>",
    "PlanetScale credential": "pscale_pw_<w43>",
    "Supabase access token": "sbp_<h40>",
    "Supabase secret key": "sb_secret_<a22>_<a8>",
    "Pinecone API key": "pcsk_<a6>_<a63>",
    "Anthropic API key": "sk-ant-api03-<w95>",
    "OpenRouter API key": "sk-or-v1-<h64>",
    "OpenAI API key": "sk-proj-<w156>",
    "OpenAI legacy API key": "sk-<a48>",
    "Hugging Face token": "hf_<a34>",
    "Groq API key": "gsk_<a52>",
    "xAI API key": "xai-<a80>",
    "Perplexity API key": "pplx-<a48>",
    "Replicate token": "r8_<a37>",
    "NVIDIA API key": "nvapi-<w64>",
    "LangSmith API key": "lsv2_pt_<h32>_<h10>",
    "Slack token": "xoxb-<d12>-<d13>-<a24>",
    "Slack app token": "xapp-1-A<u10>-<d13>-<h64>",
    "Slack webhook": "https://hooks.slack.com/services/T<u8>/B<u10>/|<a24>",
    "Discord webhook": "https://discord.com/api/webhooks/<d18>/|<w68>",
    "Telegram bot token": "<d10>:AA|<w33>",
    "Twilio API key": "SK<h32>",
    "SendGrid API key": "SG.<w22>.<w43>",
    "Mailgun API key": "key-<h32>",
    "Brevo API key": "xkeysib-<h64>-<a16>",
    "Stripe secret key": "sk_live_<a24>",
    "Stripe webhook secret": "whsec_<a32>",
    "Square credential": "sq0atp-<w22>",
    "Shopify token": "shpat_<h32>",
    "Braintree access token": "access_token$production$<l16>$|<h32>",
    "Grafana service account token": "glsa_<a32>_<h8>",
    "Grafana Cloud token": "glc_eyJ<b120>=",
    "New Relic API key": "NRAK-<u27>",
    "Sentry token": "sntryu_<h64>",
    "Dynatrace token": "dt0c01.<u24>.<u64>",
    "Postman API key": "PMAK-<h24>-<h34>",
    "Linear API key": "lin_api_<a40>",
    "Notion token": "ntn_<d11><a35>",
    "Figma token": "figd_<w40>",
    "Mapbox secret token": "sk.eyJ<a60>.<w22>",
    "JSON Web Token": "eyJ<a33>.eyJ<a70>.<w43>",
    "Base64-encoded private key": base64.b64encode(generate_private_key().encode()).decode(),
}


def expand_shape(shape, seed=0):
    """Replace each slot in `shape`, such as "<a36>", with random characters."""

    def generate_slot(slot):
        return generate_characters(int(slot[2]), _ALPHABETS[slot[1]], seed * 1000 + slot.start())

    return re.sub(r"<([abdhluw])(\d+)>", generate_slot, shape)


def generate_sample(kind, seed=0):
    """Return a credential of the format `kind`, and its secret part."""
    public, _, secret = expand_shape(SHAPES[kind], seed).rpartition("|")
    return public + secret, secret
