package access

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"loadout/internal/model"
	"loadout/internal/sso"
	"loadout/internal/store"
	"loadout/internal/upstream"
)

var errBadIDToken = model.Errorf(model.KindUnauthenticated, "bad_id_token",
	"This OIDC token is not valid, or matches no identity of a service user. "+
		"Loadout's log has the reason, under this requestId.")

// ExchangeError refuses an OIDC token. Its bearer is told the same whatever the Reason, which is for the log.
type ExchangeError struct{ Reason string }

func (e ExchangeError) Error() string { return errBadIDToken.Error() }

func (e ExchangeError) Unwrap() error { return errBadIDToken }

func refuseExchange(format string, args ...any) error {
	return ExchangeError{fmt.Sprintf("%.2000s", fmt.Sprintf(format, args...))}
}

// serviceIdentity is one identity of an enabled service user.
type serviceIdentity struct {
	user *model.User
	model.Identity
}

// identitiesByIssuer holds them all.
type identitiesByIssuer map[string][]serviceIdentity

func loadIdentities(ctx context.Context, data store.Reader) (identitiesByIssuer, error) {
	users, err := data.UsersWithIdentities(ctx)
	byIssuer := identitiesByIssuer{}
	for _, user := range users {
		for _, identity := range user.Identities {
			byIssuer[identity.Issuer] = append(byIssuer[identity.Issuer], serviceIdentity{user, identity})
		}
	}
	return byIssuer, err
}

// Exchange issues a short-lived token to the service user whom an OIDC token stands for. A refusal writes nothing.
func (s *Service) Exchange(
	ctx context.Context, request Request, issuers *sso.Issuers, exchange model.Exchange,
) (*model.ExchangeResult, error) {
	text := strings.TrimSpace(exchange.Token)
	issuer, err := sso.ClaimedIssuer(text)
	if err != nil {
		return nil, refuseExchange("%v", err)
	}
	if err := s.Sync(ctx); err != nil {
		return nil, err
	}
	known, err := s.identities.Get(ctx, s.store.Reader, struct{}{}, loadIdentities, store.IdentitiesTopic)
	if err != nil {
		return nil, err
	}
	if len(known[issuer]) == 0 {
		return nil, refuseExchange("no enabled user has an identity with the issuer %.300q", issuer)
	}
	workload, err := issuers.Verify(ctx, issuer, text)
	if err != nil {
		return nil, refuseExchange("%v", err)
	}
	match, err := chooseIdentity(known[issuer], workload, model.NormalEmail(exchange.User))
	if err != nil {
		return nil, err
	}
	return s.issueExchanged(ctx, request, match, workload)
}

// chooseIdentity never picks among several users: any rule for that would give some job more than was meant for it.
func chooseIdentity(
	candidates []serviceIdentity, workload *sso.Workload, email string,
) (match serviceIdentity, _ error) {
	var matched, mismatches []string
	for _, candidate := range candidates {
		if email != "" && candidate.user.Email != email {
			continue
		}
		if mismatch := workload.Mismatch(candidate.Identity); mismatch != "" {
			mismatches = append(mismatches, fmt.Sprintf("for %s, %s", candidate.user.Email, mismatch))
		} else if !slices.Contains(matched, candidate.user.Email) {
			match, matched = candidate, append(matched, candidate.user.Email)
		}
	}
	switch {
	case len(matched) == 1:
		return match, nil
	case len(matched) > 1:
		return match, model.Errorf(model.KindConflict, "ambiguous_identity",
			"This OIDC token matches several users: %s. Name one as user, or for the command line in LOADOUT_USER.",
			model.FirstFew(matched, 5))
	case len(mismatches) == 0:
		return match, refuseExchange("%.300q is no enabled user with an identity of this issuer", email)
	default:
		return match, refuseExchange("the token of %.300q matches no identity: %s",
			workload.Subject, strings.Join(mismatches, "; "))
	}
}

func (s *Service) issueExchanged(
	ctx context.Context, request Request, match serviceIdentity, workload *sso.Workload,
) (*model.ExchangeResult, error) {
	result := &model.ExchangeResult{User: match.user.Email}
	err := s.withAccount(ctx, request, match.user, func(op *Operation, current *store.Account) error {
		if current == nil || current.IsDisabled() || !slices.Contains(digestsOf(current.Identities), match.Digest()) {
			return refuseExchange("%s has just lost the identity", match.user.Email)
		}
		bearer := map[string]string{"issuer": match.Issuer, "subject": fmt.Sprintf("%.1000s", workload.Subject)}
		op.Record(userSubject(match.user), "exchange", model.Diff(nil, bearer)...)
		token := op.newCredential(match.user, model.ExchangedToken, model.ExchangeTTL, nil)
		token.Name, result.ExpiresAt = match.Digest(), token.ExpiresAt // By its name it ends with its identity.
		result.Token, token.Hash = NewToken(token.Kind.Prefix())
		return op.SaveCredential(token)
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// notExchanged is the rule for making a token, which would outlast the job and the identity that allowed it.
func notExchanged(caller *Caller) error {
	if caller.credential.Kind == model.ExchangedToken {
		return model.Errorf(model.KindForbidden, "forbidden",
			"A token that was given for an OIDC token cannot make another. Exchange an OIDC token again instead.")
	}
	return nil
}

func digestsOf(identities []model.Identity) []string {
	digests := make([]string, len(identities))
	for i, identity := range identities {
		digests[i] = identity.Digest()
	}
	return digests
}

// endLostIdentities ends the tokens that were exchanged through identities that an account has just been saved without.
func (op *Operation) endLostIdentities(account *store.Account, before []model.Identity) error {
	kept := digestsOf(account.Identities)
	lost := slices.DeleteFunc(digestsOf(before), func(digest string) bool { return slices.Contains(kept, digest) })
	if len(lost) == 0 {
		return nil
	}
	return op.DeleteExchanged(account.ID, lost)
}

// validateUser is Validate, and refuses at once an issuer that would never be dialled.
func validateUser(spec *model.UserSpec) model.Faults {
	faults := spec.Validate()
	if len(faults) > 0 {
		return faults
	}
	for i, identity := range spec.Identities {
		if (upstream.Guard{}).Blocks(identity.Issuer, true) {
			faults.Addf(model.Index("identities", i)+".issuer", "is a link-local, cloud metadata or ambiguous address")
		}
	}
	return faults
}
