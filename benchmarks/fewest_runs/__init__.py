"""How few runs peira needs, beside its peers and the strategies of the two papers."""
