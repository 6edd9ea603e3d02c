"""The untrusted search. It only proposes certificates, and a mistake here can lose a proof but not make one."""
