// Package providers has a package for each wire format. Its own tests hold the
// four HTTP formats, and the retry layer above them, to one standard.
package providers
