from ansible.plugins.lookup import LookupBase


class LookupModule(LookupBase):
    def run(self, terms, variables=None, **options):
        return [variables.get("strongbox_prefix", "") + term[::-1] for term in terms]
